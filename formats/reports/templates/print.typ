// Sets the tree that pdf.py makes of an HTML page. Its strings are only ever shown as text.
#let data = json(bytes(sys.inputs.document))
#let (ink, soft, rule, wash) = ("#1d2430", "#4a5362", "#c8cdd5", "#f4f5f7").map(rgb)
#let scripts = (
  "Arabic", "Hebrew", "Devanagari", "Bengali", "Gujarati", "Gurmukhi", "Kannada", "Malayalam",
  "Oriya", "Sinhala", "Tamil", "Telugu", "Thai", "Lao", "Khmer", "Myanmar", "Armenian",
  "Georgian", "Ethiopic", "CJK JP",
).map(name => "Noto Sans " + name)
#let fonts = ("Noto Sans", ..scripts, "Noto Emoji", "Noto Sans Symbols", "DejaVu Sans Mono")

#set document(title: data.title, date: none)
#set text(font: fonts, size: 9.5pt, fill: ink, hyphenate: false, overhang: false)
// A quotation must not gain spaces that its writer did not type.
#set text(cjk-latin-spacing: none)
#set par(leading: 0.62em, spacing: 0.95em)
#set page(paper: "a4", margin: (x: 19mm, top: 16mm, bottom: 20mm), footer: context {
  set text(size: 7.5pt, fill: soft)
  let number = [Page #counter(page).display() of #counter(page).final().first()]
  grid(columns: (1fr, auto), gutter: 2em, data.title, number)
})
#show heading: set block(above: 1.35em, below: 0.8em)
#show heading.where(level: 1): set text(size: 17pt)
#show heading.where(level: 2): set text(size: 12pt)
#show heading.where(level: 3): set text(size: 10pt)
#show regex("\p{Han}+"): set text(lang: data.han)
// No word is this long. A hash or a file's name may be, and would run off the page.
#let unbreakable = regex("[[[:graph:]--[/\-]]\p{Latin}\p{Greek}\p{Cyrillic}]{36,}")
#show unbreakable: it => it.text.clusters().map(box).join()

#let mono(body) = text(font: ("DejaVu Sans Mono", ..fonts), size: 7.5pt, body)
#let panel(body, ..style) = block(width: 100%, inset: 8pt, ..style, body)
// What is taller than a page has to break, or its end would be lost.
#let kept-together(body) = context {
  let is-tall = measure(body, width: 172mm).height > 240mm
  block(breakable: is-tall, width: 100%, above: 1.5em, body)
}

#let show-node(node, in-cell: false) = {
  if type(node) == str { return text(node) }
  let (tag, classes) = (node.tag, node.classes)
  if tag == "space" { return [ ] }
  if tag == "br" { return linebreak() }
  if tag == "svg" {
    return image(bytes(node.source), format: "svg", width: 100%, alt: node.label)
  }
  if tag == "table" {
    if node.widths == () { return }
    let cell(each, breakable: false) = table.cell(
      colspan: each.colspan,
      align: if "number" in each.classes or each.at("rtl", default: false) { right } else { left },
      breakable: breakable,
      show-node(each, in-cell: true),
    )
    let row(cells) = {
      let missing = node.widths.len() - cells.map(each => each.colspan).sum(default: 0)
      // A row stays on one page, unless it might be longer than one.
      let breakable = json.encode(cells, pretty: false).len() > 4000
      cells.map(cell.with(breakable: breakable)) + ([],) * missing
    }
    let columns = node.widths.map(width => {
      if width == "auto" { auto } else if width == "narrow" { 31mm } else { width * 1fr }
    })
    if "facts" in classes and columns.len() == 2 { columns = (38mm, 1fr) }
    set text(size: 8.5pt)
    return table(
      columns: columns,
      inset: (x: 4pt, y: 4.5pt),
      stroke: (bottom: 0.5pt + rule, rest: none),
      ..if node.head != () { (table.header(..node.head.map(row).flatten()),) },
      ..node.body.map(row).flatten(),
    )
  }

  let parts = node.children.map(show-node.with(in-cell: in-cell))
  let elements = node.children.filter(each => type(each) != str and each.tag != "space")
  let body = parts.sum(default: [])
  if "signature" in classes {
    let place-to-sign(each) = block(width: 100%, inset: (top: 4pt), stroke: (top: 0.5pt),
      text(size: 8.5pt, fill: soft, show-node(each)))
    return block(breakable: false, inset: (top: 11mm),
      grid(columns: (2fr, 1fr), gutter: 12mm, ..elements.map(place-to-sign)))
  }
  if tag in ("ul", "ol") {
    body = (if tag == "ul" { list } else { enum })(spacing: 0.8em, ..elements.map(show-node))
  }
  if "note" in classes or "brand" in classes or tag == "figcaption" {
    body = text(size: if in-cell { 7.5pt } else { 8.5pt }, fill: soft, body)
  }
  if node.at("rtl", default: false) and tag in ("p", "div", "td") { body = text(dir: rtl, body) }

  body = if tag in ("h1", "h2", "h3", "h4") { heading(level: int(tag.last()), body) }
    else if tag in ("b", "strong") { strong(body) }
    else if tag in ("i", "em") { emph(body) }
    else if tag == "th" { text(fill: soft, weight: 600, body) }
    // Underlined too, for a printer without colour.
    else if tag == "mark" { highlight(fill: rgb("#ffe9a3"), underline(offset: 2pt, body)) }
    else if tag == "small" { text(size: 7.5pt, fill: soft, body) }
    else if tag == "sub" { sub(typographic: false, body) }
    else if tag == "code" { mono(body) }
    else if tag == "pre" {
      // A flag is not broken after its hyphens.
      show regex("-[[:alpha:]-]+"): box
      panel(fill: wash, mono(body))
    }
    else if tag == "figure" or "whole" in classes {
      kept-together(body)
    }
    else if parts == () { none }
    else if tag == "span" and in-cell and "note" in classes {
      block(above: 0.6em, below: 0.6em, body)
    }
    else if tag in ("p", "div", "section", "figcaption") { parbreak() + body + parbreak() }
    else { body }

  if "lead" in classes { body = panel(fill: wash, stroke: (left: 3pt + ink), body) }
  if "warnings" in classes {
    body = panel(fill: rgb("#fdf8e6"), stroke: 0.5pt + soft, text(size: 8.5pt, body))
  }
  if "demo" in classes {
    body = panel(inset: 5pt, stroke: (thickness: 0.5pt, dash: "dashed"), text(size: 8.5pt, body))
  }
  if "new-page" in classes { pagebreak(weak: true) }
  body
}

#show-node(data.body)
