choices: ok/oké/oke, hoi/hallo/hey, erg/heel/zeer, omdat/doordat
spellings: mijn/m'n/mn, zijn/z'n/zn, het/'t, even/ff/effe, niet/nie, sowieso/zowiezo/zoiezo, misschien/mss
connectives: maar, echter, dus, daarom, bovendien, daarnaast, toch, hoewel, want, namelijk, kortom, bijvoorbeeld
phrases: ik denk, ik vind, volgens mij, in ieder geval, een beetje, met vriendelijke groet
words: eigenlijk, gewoon, natuurlijk, echt, best, hoor, nou, groetjes
people: ik, me, mij, je, jij, hij, hem, zij, ze, haar, we, wij, ons, hun
