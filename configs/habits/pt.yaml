choices: para/pra, está/tá, estou/tô, coisa/cousa, dois/dous, kkk/kkkk/rs/haha
spellings: você/vc/voce, também/tb/tbm/tambem, porque/pq, que/q, não/nao/ñ, muito/mto, com certeza/concerteza
connectives: mas, porém, contudo, todavia, entretanto, portanto, pois, então, aliás, embora, no entanto, além disso
phrases: acho que, na verdade, por exemplo, de fato, de facto, ou seja, por isso
words: realmente, talvez, bastante, apenas, enfim, né, olá, oi
people: eu, me, meu, minha, tu, ele, ela, eles, elas, seu, sua, lhe, nós
