# Commas part the entries, and slashes the forms of one thing.
# choices: forms between which a writer chooses. spellings: the standard form, then the others.
# connectives, phrases, words: expressions that belong to no subject, besides the function words.
# parts: words that may stand in a phrase, and are no habit alone.
# people: pronouns that follow from who a text is about.
choices: >-
  can't/cant/cannot/can not, don't/dont/do not, doesn't/doesnt/does not, didn't/didnt/did not,
  isn't/isnt/is not, aren't/arent/are not, wasn't/wasnt/was not, weren't/werent/were not,
  haven't/havent/have not, hasn't/hasnt/has not, hadn't/hadnt/had not, won't/wont/will not,
  wouldn't/wouldnt/would not, couldn't/couldnt/could not, shouldn't/shouldnt/should not,
  i'm/im/i am, i've/ive/i have, i'll/i will, it's/it is, that's/thats/that is, there's/theres/there is,
  what's/whats/what is, you're/youre/you are, they're/theyre/they are, we're/we are, let's/let us,
  while/whilst, among/amongst, toward/towards, until/till/til, afterward/afterwards, anyway/anyways,
  although/though/tho/altho, maybe/perhaps, someone/somebody, anyone/anybody, everyone/everybody,
  no one/nobody/noone, ok/okay/okie, yes/yeah/yep/yup/yea, all right/alright, going to/gonna,
  want to/wanna, got to/gotta, kind of/kinda, sort of/sorta, thanks/thank you/thx/thanx/tks,
  email/e-mail, percent/per cent, learned/learnt, first of all/firstly, hi/hello/hey,
  haha/hehe/hahaha/lol/lmao, color/colour, favorite/favourite, favor/favour, behavior/behaviour,
  center/centre, gray/grey, realize/realise, realized/realised, recognize/recognise,
  apologize/apologise, organize/organise, judgment/judgement, different from/different than/different to
spellings: >-
  you/u, your/ur, are/r, because/cuz/coz/cos/bc/becuz/bcos/becuase/becasue, please/pls/plz,
  people/ppl, through/thru, tonight/tonite, night/nite, tomorrow/tmr/tmrw/tommorow/tomorow/tommorrow,
  about/abt, what/wat/wot/wut, with/wif, the/teh, that/dat/taht, just/jus/juz/jst, something/sth/somthing,
  don't know/dunno/idk, love/luv, sorry/sry, probably/prolly/probly, really/rly/realy, already/alr/oredi,
  a lot/alot, a bit/abit, as well/aswell, at least/atleast, in fact/infact, of course/ofcourse,
  each other/eachother, every time/everytime, in front/infront, no/nope/nah, should have/should of,
  could have/could of, would have/would of, definitely/definately/definatly/definetly/definitly,
  receive/recieve, received/recieved, believe/beleive/belive, weird/wierd, friend/freind,
  friends/freinds, their/thier, which/wich, until/untill, separate/seperate, truly/truely,
  occurred/occured, beginning/begining, finally/finaly, basically/basicly, completely/completly,
  necessary/neccessary/neccesary, different/diffrent, interesting/intresting, surprise/suprise,
  surprised/suprised, argument/arguement, government/goverment, environment/enviroment,
  apparently/apparantly, unfortunately/unfortunatly, especially/especialy, immediately/immediatly,
  disappointed/dissapointed, embarrassed/embarassed, writing/writting, coming/comming,
  happened/happend, supposed/suposed, grateful/greatful, ridiculous/rediculous, whether/wether
connectives: >-
  however, therefore, thus, hence, moreover, furthermore, nevertheless, nonetheless, indeed, instead,
  otherwise, besides, meanwhile, consequently, additionally, accordingly, similarly, likewise, secondly,
  finally, lastly, overall, whereas, unless, despite, also, yet, but, so, since, plus, then, as a result,
  in addition, for example, for instance, on the other hand, in other words, in conclusion, even though,
  in order to, due to, such as, as well as, as if, so that, rather than, that said, after all, in short
phrases: >-
  i think, i guess, i mean, i suppose, i believe, i feel like, i reckon, you know, you see, to be honest,
  in my opinion, by the way, at the moment, at the end of the day, in terms of, the fact that, a couple of,
  a number of, lots of, more or less, and so on, or something, or whatever, no doubt, pretty much, oh well,
  let me know, feel free, looking forward, best regards, kind regards, best wishes, take care, make sure,
  these days, right now, for some reason, needless to say, it seems, tend to, in general
words: >-
  actually, basically, literally, honestly, obviously, apparently, certainly, clearly, simply, totally,
  absolutely, extremely, fairly, pretty, somewhat, hopefully, unfortunately, seriously, generally,
  usually, essentially, particularly, merely, hardly, mostly, nearly, entirely, exactly, truly, surely,
  eventually, currently, suddenly, presumably, frankly, super, etc, btw, omg, imo, tbh, fyi, asap, wow,
  ah, eh, hmm, um, ugh, yay, ya, ha, heh, dear, cheers, regards, sincerely, ain't, y'all, damn,
  lah, la, lor, leh, liao, meh, sia, haiz, dun, den, e.g., i.e.
parts: >-
  think, thought, know, mean, say, said, see, seem, seems, feel, get, got, go, make, take, need, want, try,
  hope, sure, thing, things, way, time, lot, bit, kind, sort, point, fact, course, good, little, able, last
people: >-
  i, me, my, you, your, he, him, his, himself, she, her, hers, herself, he's, she's, we, us, our, they,
  them, their
