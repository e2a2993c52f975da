choices: cela/ça/ca, ok/d'accord, bonjour/salut/coucou, mdr/lol/ptdr, oui/ouais, encore/encor
spellings: >-
  beaucoup/bcp, parce que/pcq/parceque, pourquoi/pk/pq, quelque/qq, très/tres, déjà/deja/déja, même/meme,
  être/etre, après/apres, peut-être/peut être, s'il te plaît/stp, malgré/malgrés, parmi/parmis
connectives: >-
  mais, donc, car, or, cependant, pourtant, toutefois, néanmoins, ainsi, alors, puis, ensuite, enfin,
  d'ailleurs, en effet, par contre, en revanche, de plus, par exemple, du coup, puisque, lorsque, tandis que
phrases: je pense, je crois, à mon avis, en fait, bien sûr, quand même, sans doute, tout à fait, un peu
words: vraiment, franchement, simplement, plutôt, assez, bref, voilà, hélas, ah, eh, bah, hein, cordialement
people: je, me, moi, mon, ma, mes, tu, te, toi, il, elle, ils, elles, lui, son, sa, ses, nous, vous
