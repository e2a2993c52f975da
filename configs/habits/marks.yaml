# Habits of marks, spacing and capitals, in any language. `find` is a regular expression on cleaned
# text. `view` and `like` say which of the model's features count the habit in a reference: the last
# one of that view in each text of `like`, where _ stands for a space, a line end or nothing.
# `bound` is set where those features count fewer or more uses than `find` does.
names:
  ".": a full stop
  ",": a comma
  ";": a semicolon
  ":": a colon
  "!": a single exclamation mark
  "?": a single question mark
  "—": a dash, however it was typed
  "(": a bracket
  '"': a double quotation mark
  "/": a slash
  "*": an asterisk
  "&": an ampersand
  "~": a tilde
  "¿": an opening question mark
  "¡": an opening exclamation mark
  "。": a full-width full stop
  "，": a full-width comma
  "、": an ideographic comma
  "！": a full-width exclamation mark
  "？": a full-width question mark
  "；": a full-width semicolon
  "：": a full-width colon
  "～": a wave dash
  "「": a corner bracket
  "（": a full-width bracket
  "،": an Arabic comma
  "।": a danda
patterns:
  - {words: three or more dots, kind: marks, find: '\.{3,}', view: three marks in a row, like: ["..._"]}
  - {words: four or more dots, kind: marks, find: '\.{4,}', view: three marks in a row, like: ["...."], bound: at most}
  - {words: two dots, kind: marks, find: '(?<!\.)\.\.(?!\.)', view: where capitals stand, like: ["ww.. ", "Ww.. ", "w.. "], bound: at least}
  - {words: several full-width full stops, kind: marks, find: '。{2,}', like: ["。。_"]}
  - {words: several exclamation marks, kind: marks, find: '[!！]{2,}', like: ["!!_", "！！_"]}
  - {words: several question marks, kind: marks, find: '[?？]{2,}', like: ["??_", "？？_"]}
  - {words: several commas, kind: marks, find: '[,，]{2,}', like: [",,_", "，，_"]}
  - {words: a question mark with an exclamation mark, kind: marks, find: '\?+!+|!+\?+|？！|！？', like: ["?!_", "!?_", "？！_", "！？_"]}
  - {words: a full stop or comma inside a closing quotation mark, kind: marks, find: '[.,]"(?!\w)', like: ['."_', ',"_']}
  - {words: a full stop or comma after a closing quotation mark, kind: marks, find: '"[.,]', like: ['"._', '",_']}
  - {words: single quotation marks, kind: marks, find: "(?<=\\p{L} )'(?=\\p{L}[^'\\n]{0,80}'(?!\\w))", like: ["ww '"], bound: at most}
  - {words: a line that ends with no mark, kind: marks, find: '[\p{L}\p{M}'']{1,20}(?=\n\p{L})', like: ["ww\nww_"]}
  - {words: a space before a comma, kind: spacing, find: '(?<=\p{L}) ,', like: ["ww ,_"]}
  - {words: a space before a full stop, kind: spacing, find: '(?<=\p{L}) \.(?![.\w])', like: ["ww . "]}
  - {words: a space before a question or exclamation mark, kind: spacing, find: '(?<=\p{L}) [?!]', like: ["ww ?_", "ww !_"]}
  - {words: a space before a colon or semicolon, kind: spacing, find: '(?<=\p{L}) [:;](?=\s)', like: ["ww : ", "ww ; "]}
  - {words: a space inside a bracket, kind: spacing, find: '(?<![:;=-])\( (?=\p{L})', like: ["( ww_"]}
  - {words: no space before a bracket, kind: spacing, find: '(?<=[\p{Ll}\p{Lu}])\(', like: ["ww(_"]}
  - {words: no space after a comma, kind: spacing, find: '(?<=\p{L}),(?=[\p{Ll}\p{Lu}])', like: [",ww_"], bound: at most}
  - {words: no space after a full stop, kind: spacing, find: '(?<=\p{Ll}{2})\.(?=\p{Lu}|\p{Ll}{4})', view: where capitals stand, like: ["ww.ww_", "ww.Ww_", "ww.W_"], bound: at most}
  - {words: no space after a question or exclamation mark, kind: spacing, find: '[?!](?=[\p{Ll}\p{Lu}])', like: ["?ww_", "!ww_"], bound: at most}
  - {words: no space after a row of dots, kind: spacing, find: '\.{2,}(?=[\p{Ll}\p{Lu}])', view: where capitals stand, like: ["..ww_", "..Ww_", "..w_", "..W_"]}
  - {words: a space in place of a mark, kind: spacing, find: '(?<=[\p{Han}\p{Hiragana}]) (?=[\p{Han}\p{Hiragana}])', view: where capitals stand, like: ["天天 天"], bound: at least}
  - {words: a sentence that opens without a capital, kind: capitals, find: '(?<=\p{Ll}{2}(?<!\b(?:etc|vs|cf))[.!?] )\p{Ll}[\p{L}'']*', view: where capitals stand, like: ["ww. ww_", "ww. w_", "ww! ww_", "ww! w_", "ww? ww_", "ww? w_"]}
  - {words: “I” without its capital, kind: capitals, language: en, find: '(?<![\w.(-])i(?![\w.)-])', view: short words with or without a capital, like: [". i", ". i'm", ". i've", ". i'll", ". i'd"], bound: at least}
  - {words: several words in capitals, kind: capitals, find: '\b\p{Lu}{2,}(?: \p{Lu}{2,}){2,}\b', view: where capitals stand, like: ["WW WW WW_"]}
  - {words: a letter typed three times or more, kind: spelling, find: '\b(?!www)\p{L}*?(\p{Ll})\1\1\p{L}*'}
