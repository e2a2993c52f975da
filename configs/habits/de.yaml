choices: >-
  dass/daß, muss/muß, gern/gerne, deshalb/deswegen/daher/darum, obwohl/obgleich, schon/bereits,
  ok/okay, hallo/hi/moin/servus, sodass/so dass, gibt es/gibt's/gibts, geht es/geht's/gehts
spellings: >-
  nicht/nich/net/ned, nichts/nix, ist/is, eine/ne, habe/hab, jetzt/jetz, vielleicht/vllt/vlt/vieleicht,
  nämlich/nähmlich, eigentlich/eigendlich, gar nicht/garnicht, für/fuer, über/ueber, ein bisschen/bissl
connectives: >-
  aber, jedoch, allerdings, dennoch, trotzdem, außerdem, zudem, somit, folglich, also, denn, weil, zwar,
  indessen, hingegen, zum beispiel, das heißt, übrigens
phrases: ich denke, ich glaube, ich finde, auf jeden fall, im grunde, viele grüße, liebe grüße, und so weiter
words: halt, eben, wohl, mal, irgendwie, quasi, natürlich, ziemlich, wirklich, freilich, ach, naja, bzw, usw
people: ich, mich, mir, mein, du, dich, dir, er, ihn, ihm, sein, seine, sie, ihr, ihre, wir, uns
