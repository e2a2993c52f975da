# The corpora that `samehand train` reads, by their path in the folder that it is given.
# layout: `lines` has a JSON object a line with author, language, genre, topic, kind and text;
# `works` is long works by author, of which passages are taken; `texts` is short texts by author;
# `problems` is a PAN problem set, in which an author is the texts that the problems tie together.
# repeats_people: one person may have several labels, of which only one is kept.
# known: how many known texts a held-out author's trials have, for the sources that are scored.
- {path: everyday/blogs.jsonl, what: English blog posts, known: 3, credit: "Schler, Koppel, Argamon and Pennebaker, Blog Authorship Corpus", terms: Non-commercial research}
- {path: everyday/enron.jsonl, what: Sent mail, known: 5, credit: "Zhang and Tetreault, AESLC", terms: CC BY-NC-SA}
- {path: everyday/cowsl2h.jsonl, what: Essays by learners of Spanish, known: 2, credit: "UC Davis, COWS-L2H", terms: Apache 2.0}
- {path: everyday/cmcc.jsonl, what: The same people in four genres, credit: Goldstein-Stewart et al., terms: None stated}
- {path: everyday/ebg.jsonl, what: "Essays, some disguised", credit: "Brennan, Afroz and Greenstadt", terms: From a repository under the BSD licence}
- {path: everyday/postedit.jsonl, what: "Letters, with a language model's drafts", known: 1, credit: Baumler et al. 2026, terms: None known}
- {path: everyday/fanfic.jsonl, name: fanfic, by_language: true, what: Fan fiction, known: 2, credit: "Kestemont et al., PAN 2019", terms: None known}
- {path: everyday/pan18.jsonl, name: fanfic, by_language: true, what: Fan fiction, known: 2, credit: "Kestemont et al., PAN 2018", terms: None known}
- {path: everyday/tweets_en.jsonl, repeats_people: true, what: English tweets, known: 2, credit: "Rangel and Rosso, PAN 2019", terms: None stated}
- {path: everyday/tweets_es.jsonl, repeats_people: true, what: Spanish tweets, known: 2, credit: "Rangel and Rosso, PAN 2019", terms: None stated}
- {path: everyday/tweets_it.jsonl, what: Italian tweets, credit: "Rangel et al., PAN 2015", terms: None stated}
- {path: everyday/sms_en.jsonl, what: SMS in Singapore English, known: 2, credit: "Chen and Kan, NUS SMS Corpus", terms: A citation is asked for}
- {path: everyday/sms_zh.jsonl, what: SMS in Chinese, known: 2, credit: "Chen and Kan, NUS SMS Corpus", terms: A citation is asked for}
- {path: everyday/stackexchange.jsonl, what: Forum posts, known: 3, credit: Stack Exchange data dump, terms: CC BY-SA}
- {path: everyday/commits.jsonl, what: Commit messages, credit: Git's contributors, terms: GPL 2}
- {path: everyday/worry.jsonl, what: Diaries on one subject, known: 1, credit: "Kleinberg, van der Vegt and Mozes, Real World Worry", terms: From a repository under the GPL 3}
- {path: everyday/aozora.jsonl, what: Japanese fiction and essays, known: 2, credit: Aozora Bunko, terms: Mostly public domain}
- {path: everyday/drama_de.jsonl, what: German plays, known: 2, credit: "Fischer et al., DraCor", terms: CC0}
- {path: everyday/drama_fr.jsonl, what: French plays, known: 2, credit: "Fièvre, Théâtre classique, through DraCor", terms: CC BY-NC-SA}
- {path: everyday/novels_cs.jsonl, what: Czech novels, credit: &eltec "COST Action Distant Reading, ELTeC", terms: &open CC BY or public domain}
- {path: everyday/novels_it.jsonl, what: Italian novels, credit: *eltec, terms: *open}
- {path: everyday/novels_no.jsonl, what: Norwegian novels, credit: *eltec, terms: *open}
- {path: everyday/novels_pt.jsonl, what: Portuguese novels, credit: *eltec, terms: *open}
- {path: everyday/novels_ro.jsonl, what: Romanian novels, credit: *eltec, terms: *open}
- {path: everyday/novels_sv.jsonl, what: Swedish novels, credit: *eltec, terms: *open}
- {path: novels_en, layout: works, language: en, genre: fiction, what: English novels, credit: Computational Stylistics Group, terms: None stated}
- {path: novels_de, layout: works, language: de, genre: fiction, what: German novels, credit: Computational Stylistics Group, terms: None stated}
- {path: reuters/train, name: reuters, layout: texts, language: en, genre: news, what: News stories, credit: "Reuter_50_50, from RCV1", terms: None stated}
- {path: pan14/du_essays/train, name: du_essays, layout: problems, language: nl, genre: essay, what: Dutch essays, credit: &pan "Stamatatos et al., PAN 2014", terms: None stated}
- {path: pan14/du_reviews/train, name: du_reviews, layout: problems, language: nl, genre: review, what: Dutch reviews, credit: *pan, terms: None stated}
- {path: pan14/en_essays/train, name: en_essays, layout: problems, language: en, genre: essay, what: Essays by learners of English, credit: *pan, terms: None stated}
# Two small groups of articles may well be one columnist, so only the larger ones count as authors.
- {path: pan14/gr_articles/train, name: gr_articles, layout: problems, fewest: 3, language: el, genre: article, what: Greek columns, credit: *pan, terms: None stated}
- {path: pan14/sp_articles/train, name: sp_articles, layout: problems, fewest: 6, language: es, genre: article, what: Spanish columns, credit: *pan, terms: None stated}
