choices: >-
  quizá/quizás/tal vez/a lo mejor, solo/sólo/solamente, aquí/acá, allí/allá, hubiera/hubiese,
  ok/vale, jaja/jeje/jajaja/jajajaja/xd, sin embargo/no obstante
spellings: >-
  que/q/ke, porque/xq/pq/porq, por/x, para/pa, también/tambien/tb/tmb, además/ademas, después/despues,
  más/mas, así/asi, aquí/aqui, ahí/ahi, día/dia, días/dias, había/habia, están/estan, todavía/todavia,
  según/segun, algún/algun, ningún/ningun, difícil/dificil, fácil/facil, o sea/osea, a veces/aveces,
  sobre todo/sobretodo, de/d, mucho/muncho, diferente/differente
connectives: >-
  pero, aunque, entonces, pues, luego, mientras, por eso, por lo tanto, por ejemplo, así que, ya que,
  es decir, en cambio, por otro lado, a pesar de, debido a, finalmente, en conclusión, de hecho, asimismo
phrases: >-
  creo que, pienso que, me parece, en mi opinión, la verdad, por supuesto, en general, en realidad,
  por favor, en fin, un poco, a menudo, sin duda, de verdad, por cierto, un saludo, un abrazo
words: realmente, simplemente, generalmente, especialmente, totalmente, bastante, bueno, hola, gracias, etc
people: me, mi, mis, te, tu, tus, él, ella, ellos, ellas, su, sus, le, nos, nosotros, nuestro, nuestra
