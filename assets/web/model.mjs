// Runs an rnnchat export on onnxruntime-web or onnxruntime-node. `about` is what the export wrote
// of its model, since JavaScript cannot read an ONNX file's metadata.

const WORD_PART = /^[\p{L}\p{N}\p{M}'’]/u;
const LAST_WORD = / ?[\p{L}\p{N}\p{M}'’]*$/u;
const READ_CHARACTERS = 1000;
const TOKENS_PER_RUN = 64;
const BEAM = 12;
const LONGEST_WORD = 16;

/** `ort` is the runtime's module, and `graph` is the .onnx file's bytes, path or URL. */
export async function load(ort, graph, about) {
  const session = await ort.InferenceSession.create(graph, { logSeverityLevel: 3 });
  return new (about.labels.length ? Classifier : LanguageModel)(ort, session, about);
}

class Model {
  constructor(ort, session, about) {
    Object.assign(this, { ort, session, about });
    const { vocabulary, specialIds, merges, pattern } = about;
    this.index = new Map(vocabulary.map((token, id) => [token, id]));
    for (const id of specialIds) if (this.index.get(vocabulary[id]) === id) this.index.delete(vocabulary[id]);
    this.ranks = merges && new Map(merges.map((pair, rank) => [JSON.stringify(pair), rank]));
    this.pattern = new RegExp(pattern, "gsu");
  }

  prepare(text) {
    const clean = text.replace(/\r\n?/g, "\n").normalize("NFC");
    return this.about.lowercase ? clean.toLowerCase() : clean;
  }

  /** The text's tokens, as strings. */
  tokenize(text) {
    const chunks = this.prepare(text).match(this.pattern) ?? [];
    return this.ranks ? chunks.flatMap((chunk) => this.merge([...chunk])) : chunks;
  }

  merge(parts) {
    for (;;) {
      const rank = (right, at) => this.ranks.get(JSON.stringify([parts[at], right])) ?? Infinity;
      const ranks = parts.slice(1).map(rank);
      const best = Math.min(...ranks);
      if (best === Infinity) return parts;
      const at = ranks.indexOf(best);
      parts.splice(at, 2, parts[at] + parts[at + 1]);
    }
  }

  ids(tokens) {
    return tokens.map((token) => this.index.get(token) ?? this.about.unknown).filter((id) => id !== null);
  }

  integers(ids, shape) {
    return new this.ort.Tensor("int64", BigInt64Array.from(ids, BigInt), shape);
  }
}

class Classifier extends Model {
  /** The likeliest `label`, its `probability`, and all `probabilities`. Blank text gets no label. */
  async classify(text) {
    const { labels, start, end, firstCharacters } = this.about;
    const read = [...text.replace(/\r\n?/g, "\n").normalize("NFC")].slice(0, firstCharacters ?? Infinity).join("");
    if (!read.trim()) return { label: null, probability: null, probabilities: {} };
    const inputs = {};
    if (this.session.inputNames.includes("text")) inputs.text = new this.ort.Tensor("string", [read], [1]);
    if (this.session.inputNames.includes("tokens")) {
      const ids = [start, ...this.ids(this.tokenize(read)), end];
      inputs.tokens = this.integers(ids, [1, ids.length]);
    }
    const chances = [...(await this.session.run(inputs)).probabilities.data];
    const probability = Math.max(...chances);
    const probabilities = Object.fromEntries(labels.map((label, at) => [label, chances[at]]));
    return { label: labels[chances.indexOf(probability)], probability, probabilities };
  }
}

class LanguageModel extends Model {
  /** The probability of each token of the vocabulary after `prompt`. */
  async probabilities(prompt) {
    return softmax((await this.read(prompt)).logits, 1);
  }

  /** Yields the continuation in pieces. A temperature of 0 is greedy. */
  async *generate(prompt, { length = 500, temperature = 0.8, stop = [], random = Math.random } = {}) {
    prompt ||= this.about.opening;
    // A space at the end is half a token of most vocabularies.
    let typed = this.about.merges || this.about.spacing ? / ?$/.exec(prompt)[0] : "";
    let place = await this.read(prompt.slice(0, prompt.length - typed.length));
    let [text, shown] = ["", 0];
    const held = Math.max(1, ...stop.map((own) => own.length)) - 1;
    while (text.length < length) {
      const allowed = (id) => (id === this.about.end ? this.about.ends : this.piece(place, id));
      const id = draw(place.logits.map((logit, id) => (allowed(id) ? logit : -Infinity)), temperature, random);
      if (id === this.about.end) break;
      const piece = this.piece(place, id);
      text += piece.startsWith(typed) ? piece.slice(typed.length) : piece;
      typed = "";
      const cut = Math.min(...stop.map((own) => text.indexOf(own)).filter((at) => at >= 0));
      if (cut < Infinity) {
        text = text.slice(0, cut);
        break;
      }
      const ready = text.slice(shown, Math.max(0, text.length - held)).replace(/[\ud800-\udbff]$/, "");
      shown += ready.length;
      if (ready) yield ready;
      place = await this.step(place, [id]);
    }
    if (text.length > shown) yield text.slice(shown);
  }

  /** Yields one turn of a model of dialogue, after the earlier `[line, reply]` pairs. Others go on. */
  reply(line, earlier = [], options = {}) {
    const { talk } = this.about;
    if (!talk) return this.generate(line, options);
    const turn = (said) => talk.before + said.replace(/\n/g, " ") + talk.after;
    const past = talk.remembers ? earlier.map(([said, answer]) => turn(said) + answer + talk.between) : [];
    return this.generate((past.join("") + turn(line)).slice(-READ_CHARACTERS), { ...talk.options, ...options });
  }

  /** The `k` likeliest words, by a small beam search. Each is exactly what to append. */
  async nextWords(prompt, k = 5) {
    const text = this.prepare(prompt).slice(-READ_CHARACTERS);
    const typed = LAST_WORD.exec(text)[0];
    let paths = [{ place: await this.read(text.slice(0, text.length - typed.length)), text: "", chance: 1 }];
    const found = new Map();
    for (let depth = 0; paths.length && depth < LONGEST_WORD + typed.length; depth++) {
      const steps = paths.flatMap((path) => this.extend(path, typed, found));
      const floor = [...found.values()].sort((a, b) => b - a)[k - 1] ?? 0;
      const best = steps.filter((step) => step.chance > floor).sort((a, b) => b.chance - a.chance);
      paths = [];
      for (const { path, id, ...rest } of best.slice(0, BEAM)) {
        paths.push({ place: await this.step(path.place, [id]), ...rest });
      }
    }
    return [...found].sort((a, b) => b[1] - a[1]).slice(0, k).map(([word]) => word);
  }

  /** The steps from `path` that may lead to a word. Where one ends here, it goes into `found`. */
  extend(path, typed, found) {
    const added = path.text.slice(typed.length);
    const hasWord = /[\p{L}\p{N}]/u.test(added);
    const steps = [];
    softmax(path.place.logits, 1).forEach((share, id) => {
      const piece = this.piece(path.place, id);
      const [text, chance] = [path.text + piece, path.chance * share];
      if (hasWord && !WORD_PART.test(piece)) found.set(added, (found.get(added) ?? 0) + chance);
      else if (piece && (text.startsWith(typed) || typed.startsWith(text))) steps.push({ path, id, text, chance });
    });
    const isWord = ({ text }) => /^ ?([\p{L}\p{N}][\p{L}\p{N}\p{M}'’]*)?$/u.test(text.slice(typed.length));
    return steps.sort((a, b) => b.chance - a.chance).slice(0, 10 * BEAM).filter(isWord);
  }

  /** The text that token `id` adds at `place`. Special tokens add none. */
  piece(place, id) {
    const { vocabulary, specialIds, spacing } = this.about;
    const token = specialIds.includes(id) ? "" : vocabulary[id];
    if (!spacing || !token) return token;
    place.takesSpace ??= new RegExp(spacing.after, "u").test(place.last);
    this.wantsSpace ??= vocabulary.map((own) => new RegExp(spacing.before, "u").test(own));
    return place.takesSpace && this.wantsSpace[id] ? ` ${token}` : token;
  }

  async read(text) {
    const { start, first } = this.about;
    const tokens = this.tokenize(text);
    const ids = [...(start === null ? [] : [start]), ...this.ids(tokens)];
    let place = { recent: [], state: null };
    for (let at = 0; at === 0 || at < ids.length; at += TOKENS_PER_RUN) {
      place = await this.step(place, ids.length ? ids.slice(at, at + TOKENS_PER_RUN) : [first]);
    }
    return { ...place, last: tokens.at(-1) ?? "\n" };
  }

  /** A model with a context reads its last tokens afresh each time. */
  async step(place, ids) {
    const { context, states, layers, hidden, vocabulary } = this.about;
    const recent = context ? [...place.recent, ...ids].slice(-context) : ids;
    const zeros = () => new this.ort.Tensor("float32", new Float32Array(layers * hidden), [layers, 1, hidden]);
    const inputs = { tokens: this.integers(recent, [recent.length, 1]) };
    for (const name of states) inputs[name] = context || !place.state ? zeros() : place.state[`${name}_out`];
    const { logits, ...state } = await this.session.run(inputs);
    return { recent, state, logits: logits.data.slice(-vocabulary.length), last: vocabulary[ids.at(-1)] };
  }
}

function softmax(logits, temperature) {
  const peak = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp((logit - peak) / temperature));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

function draw(logits, temperature, random) {
  const chances = softmax(logits, temperature || 1);
  const likeliest = chances.indexOf(chances.reduce((a, b) => Math.max(a, b)));
  let left = random();
  const drawn = temperature ? chances.findIndex((chance) => (left -= chance) < 0) : -1;
  return drawn < 0 ? likeliest : drawn;
}
