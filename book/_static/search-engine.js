// Reads a query, looks each of its words up with Pagefind, and ranks the passages that have them.
// tools/site/search writes the index.
"use strict";

class BookSearch {
  // How much a passage of each kind is worth, for the same match.
  static KINDS = { term: 1, recipe: 1.15, section: 1, api: 0.7, aside: 0.6, exercise: 0.55 };
  // The worth of each sign, which runs from 0 to 1.
  static WEIGHTS = {
    text: 1, // Pagefind's score
    phrase: 0.4, // The words stand in the query's order.
    heading: 1.2, // They are in prominent places.
    focus: 0.6, // The title has few other words.
    teaches: 2.5, // The query is a term that this section introduces,
    named: 3, // or the passage's name,
    defines: 8, // and it is the entry of that name.
  };
  static PROMINENCE = { title: 1, teaches: 0.8, stressed: 0.3 };
  static RARE = 40; // A word in fewer passages counts for no more, or it would decide alone.
  static LEAST_SHARE = 0.5; // of the query, beside the hit that has the most of it
  static MOST_WORDS = 12;
  static EXCERPT_WORDS = 34;
  static SMALL_WORDS = new Set(
    `a about an and are as at be by can do does for from how i if in is it me my of on or our should
    that the this to use using versus vs was we what when where which why with you your`.split(/\s+/),
  );
  static AMERICAN = [[/([iy])z(?=[aei])/, "$1s"], [/or(?=s?$|hood|ab|ed$)/, "our"], [/ter(?=s?$)/, "tre"]];

  static async open(index) {
    const bytes = (name) => Uint8Array.from(atob(index.files[name]), (sign) => sign.charCodeAt(0));
    // Pagefind gets a `fetch` of its own, which reads from the index.
    index.fetch = async (path) => new Response(bytes(path.replace(/^\/|\?.*/g, "")));
    const source = ["const { fetch } = window.bookSearchIndex;", bytes("pagefind.js")];
    const pagefind = await import(URL.createObjectURL(new Blob(source, { type: "text/javascript" })));
    const ranking = { pageLength: 0.4, metaWeights: { title: 0.5, teaches: 0.5, stressed: 0.2, code: 0.1 } };
    await pagefind.options({ basePath: "/", noWorker: true, ranking });
    await pagefind.init();
    return new BookSearch(index, pagefind);
  }

  constructor(index, pagefind) {
    this.index = index;
    this.pagefind = pagefind;
    this.words = new Set(index.words);
    this.compounds = new Map(index.compounds.map((word) => [word.replaceAll("-", ""), word]));
    this.abbreviations = new Map(Object.entries(index.abbreviations));
    this.loaded = new Map();
  }

  /** Give the hits, best first, the words that the book lacks, and those that were read as others. */
  async search(query) {
    const terms = this.terms(query);
    const hits = new Map();
    for (const term of terms) {
      const matches = await this.lookUp(term);
      term.found = matches.size > 0;
      term.rarity = Math.log(1 + this.index.passages.length / Math.max(matches.size, BookSearch.RARE));
      for (const [passage, match] of matches) {
        if (!hits.has(passage)) hits.set(passage, { passage, matches: new Map() });
        hits.get(passage).matches.set(term, match);
      }
    }
    return {
      hits: this.rank([...hits.values()], terms.filter((term) => term.found), query),
      missing: terms.filter((term) => !term.found).map((term) => term.typed),
      guesses: terms.filter((term) => term.guessed).map((term) => [term.typed, term.forms[0]]),
    };
  }

  static split(text) {
    const plain = text.toLowerCase().normalize("NFD").replace(/[\p{M}⁅⁆⟦⟧]|['’]s\b/gu, "");
    return plain.match(/[\p{L}\p{N}_]+/gu) ?? [];
  }

  /** Reduce a name or a query to what must agree: not its case, hyphens, small words or plurals. */
  static key(text) {
    const words = BookSearch.split(text).filter((word) => !BookSearch.SMALL_WORDS.has(word));
    return words.map((word) => word.replace(/s$/, "")).join("");
  }

  terms(query) {
    const words = BookSearch.split(query);
    const joined = [];
    while (words.length) {
      const compound = (length) => this.compounds.get(words.slice(0, length).join(""));
      const length = [4, 3, 2, 1].find((length) => length <= words.length && compound(length));
      joined.push(length ? compound(length) : words[0]);
      words.splice(0, length ?? 1);
    }
    const large = joined.filter((word) => !BookSearch.SMALL_WORDS.has(word));
    const kept = [...new Set(large.length ? large : joined)].slice(0, BookSearch.MOST_WORDS);
    return kept.map((typed) => ({ typed, ...this.read(typed) }));
  }

  /** Give the forms that a word may have in the book. Pagefind would cut an unknown word short. */
  read(word) {
    const british = BookSearch.AMERICAN.reduce((form, rule) => form.replace(...rule), word);
    const forms = [];
    if (this.abbreviations.has(word)) forms.push(this.abbreviations.get(word));
    if (word.length > 4 && british !== word && this.knows(british)) forms.push(british);
    if (forms.length ? this.words.has(word) : this.knows(word)) forms.push(word);
    if (forms.length) return { forms, guessed: this.abbreviations.has(word) };
    const near = word.length > 4 && this.index.words.find((other) => BookSearch.oneSlip(word, other));
    return near ? { forms: [near], guessed: true } : { forms };
  }

  knows(word) {
    const root = word.replace(/(?<=.{4})(ations?|ies|es|ed|ing|ly)$|(?<=.{3})s$/, "");
    return this.index.words.some((other) => other.startsWith(root));
  }

  /** Say whether one letter added, lost, changed or moved by a place turns one word into the other. */
  static oneSlip(a, b) {
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    const agree = (i, j) => a.slice(at + i) === b.slice(at + j);
    const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && agree(2, 2);
    return at > 0 && (agree(1, 0) || agree(0, 1) || agree(1, 1) || swapped);
  }

  async lookUp(term) {
    const matches = new Map();
    for (const form of term.forms) {
      for (const result of (await this.pagefind.search(form)).results) {
        const passage = this.loaded.get(result.id) ?? (await this.load(result));
        const fields = result.matchedMetaFields ?? [];
        const prominence = Math.max(0, ...fields.map((field) => BookSearch.PROMINENCE[field] ?? 0));
        const inTitle = fields.includes("title");
        if (result.score > (matches.get(passage)?.score ?? -1)) {
          matches.set(passage, { score: result.score, places: result.words, prominence, inTitle });
        }
      }
    }
    return matches;
  }

  async load(result) {
    const { raw_url: file, content } = await result.data();
    const passage = this.index.passages[file.match(/\d+/)[0]];
    passage.words = content.split(/\s+/);
    passage.titleLength = BookSearch.split(passage.title).length;
    passage.nameKeys = passage.names.map(BookSearch.key);
    passage.taughtKeys = passage.teaches.map(BookSearch.key);
    this.loaded.set(result.id, passage);
    return passage;
  }

  rank(hits, terms, query) {
    const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
    const whole = sum(terms.map((term) => term.rarity));
    const share = (part) => sum(terms.map((term) => term.rarity * (part(term) ?? 0))) / whole;
    const score = (hit) => sum([...hit.matches.values()].map((match) => match.score));
    const best = Math.max(...hits.map(score));
    const keys = [query, terms.map((term) => term.forms[0]).join(" ")].map(BookSearch.key);
    const asked = (names) => names.some((name) => name && keys.includes(name));
    // `sample_size` is asked for by its name in code, and not by two words.
    const code = query.trim().replace(/\(.*/, "").toLowerCase();

    for (const hit of hits) {
      const { passage, matches } = hit;
      const isCode = passage.kind === "api";
      const named = isCode ? passage.names.some((name) => name.toLowerCase() === code) : asked(passage.nameKeys);
      const follows = (term, at) =>
        matches.get(term)?.places.some((place) => matches.get(terms[at])?.places.includes(place - 1));
      const evidence = {
        text: score(hit) / best,
        phrase: terms.slice(1).filter(follows).length / Math.max(1, terms.length - 1),
        heading: share((term) => matches.get(term)?.prominence),
        focus: Math.min(1, terms.filter((term) => matches.get(term)?.inTitle).length / passage.titleLength),
        named,
        teaches: !named && asked(passage.taughtKeys),
        defines: named && (passage.kind === "term" || (isCode && /[_.(]/.test(query))),
      };
      const total = sum(Object.entries(evidence).map(([name, value]) => BookSearch.WEIGHTS[name] * value));
      hit.share = named ? 1 : share((term) => matches.has(term));
      hit.score = BookSearch.KINDS[passage.kind] * hit.share ** 2 * total;
    }
    const least = BookSearch.LEAST_SHARE * Math.max(...hits.map((hit) => hit.share));
    return hits.filter((hit) => hit.share >= least).sort((a, b) => b.score - a.score);
  }

  /** Give some words of a hit, from the first sentence that has the most of the query. */
  static excerpt({ passage: { words, kind }, matches }) {
    const most = BookSearch.EXCERPT_WORDS;
    const starts = [...words.keys()].filter((at) => !at || /[.?!][”)]?$/.test(words[at - 1]));
    const sentences = starts.map((start, number) => {
      const end = starts[number + 1] ?? words.length;
      const isRow = words.slice(start, end).includes("·"); // of a table, which reads less well
      const inside = (place) => start <= place && place < end;
      let worth = 0;
      for (const [term, match] of matches) worth += match.places.some(inside) ? term.rarity : 0;
      return { start, end, isRow, worth: isRow ? worth / 2 : worth };
    });
    // An entry that is found by its name opens with its meaning.
    const isEntry = ["term", "api"].includes(kind) && [...matches.values()].some((match) => match.inTitle);
    const chosen = isEntry ? sentences[0] : sentences.reduce((a, b) => (b.worth > a.worth ? b : a));
    const marked = new Set([...matches.values()].flatMap((match) => match.places));
    const first = Math.min(...[...marked].filter((place) => place >= chosen.start));
    const from = first < chosen.end && first - chosen.start > most - 8 ? first - 10 : chosen.start;
    let to = Math.min(chosen.end, from + most);
    for (const next of sentences) {
      if (next.start === to && !next.isRow && next.end <= from + most) to = next.end;
    }
    // A very short sentence says too little, so go on into the next.
    if (to - from < most / 4 && !isEntry) to = Math.min(words.length, from + most);
    return [
      ...(from === chosen.start ? [] : [{ word: "…" }]),
      ...words.slice(from, to).map((word, at) => ({ word, marked: marked.has(from + at) })),
      ...(sentences.some(({ end }) => end === to) ? [] : [{ word: "…" }]),
    ];
  }
}
