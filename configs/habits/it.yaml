choices: tra/fra, ok/va bene, nulla/niente, adesso/ora, ahah/ahahah/haha
spellings: >-
  perché/perchè/perche/xché/xke, non/nn, che/ke, comunque/cmq, per/x, po'/pò, qual è/qual'è, più/piu,
  però/pero, così/cosi, già/gia
connectives: ma, quindi, dunque, infatti, tuttavia, inoltre, invece, allora, cioè, poiché, anzi, eppure, insomma
phrases: secondo me, credo che, penso che, in realtà, in effetti, per esempio, ad esempio, a dire il vero
words: davvero, proprio, veramente, magari, forse, piuttosto, ormai, beh, boh, mah, ciao
people: io, mi, me, mio, mia, tu, ti, lui, lei, suo, sua, noi, voi, loro
