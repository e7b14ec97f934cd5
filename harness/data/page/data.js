// The results, which the page holds in compressed chunks.

const VERDICTS = ["pass", "fail", "crash", "hang", "noisy", "unsupported", "blocked"];
const FAILURES = ["crash", "hang", "fail", "noisy"];
const KINDS = ["host", "pinned", "managed", "device", "async", "pool", "vmm"];
// As case_store.cpp writes them.
const FIELDS = ["name", "verdict", "standing", "detail", "output", "launch", "selection", "diagnoses", "known",
  "calls", "path", "section", "sampledOut", "notes", "waysRound", "nodes"];

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const isUnexpected = (result) => result.standing.startsWith("UNEXPECTED");

class Report {
  constructor(summary) {
    const rows = new Map();
    const hasSeveralRuns = new Set(summary.configurations.map((each) => each.run)).size > 1;
    this.byNumber = summary.configurations.map((each) => {
      const label = hasSeveralRuns ? `${each.id} (${each.run})` : each.id;
      if (!rows.has(label)) rows.set(label, { ...each, label, chunks: [] });
      return rows.get(label);
    });
    this.configurations = [...rows.values()];
    this.chunks = summary.chunks.map(([number, suite, expected, unexpected], index) => {
      const chunk = { index, configuration: this.byNumber[number], suite, expected, unexpected };
      chunk.configuration.chunks.push(chunk);
      return chunk;
    });
    this.suites = [...new Set(this.chunks.map((chunk) => chunk.suite))].sort();
    this.diagnoses = new Map(summary.diagnoses.map(([id, cause, confirm, fix]) => [id, { cause, confirm, fix }]));
  }

  async casesIn(chunk) {
    const [rows, texts] = await unpack(`chunk${chunk.index}`);
    return rows.map((row) => {
      const result = { configuration: chunk.configuration, metrics: row[FIELDS.length] ?? {}, facts: row[FIELDS.length + 1] ?? {} };
      FIELDS.forEach((field, i) => { result[field] = texts[row[i]]; });
      return result;
    });
  }

  async casesOf(configuration) {
    return (await Promise.all(configuration.chunks.map((chunk) => this.casesIn(chunk)))).flat();
  }
}

// Counts by verdict, as a chunk has them.
function tally(results) {
  const counts = { expected: VERDICTS.map(() => 0), unexpected: VERDICTS.map(() => 0) };
  for (const result of results) counts[isUnexpected(result) ? "unexpected" : "expected"][VERDICTS.indexOf(result.verdict)]++;
  return counts;
}

// The verdict that stands for some tallies. Whatever is unexpected comes first.
function gravest(tallies) {
  for (const side of ["unexpected", "expected"]) {
    for (const verdict of [...FAILURES, "blocked", "pass", "unsupported"]) {
      const count = tallies.reduce((sum, each) => sum + each[side][VERDICTS.indexOf(verdict)], 0);
      if (count) return { verdict, count, isUnexpected: side === "unexpected" };
    }
  }
  return null;
}

// The column of a case named like .../device_to_async.
function memoryOf(result) {
  const kinds = result.name.slice(result.name.lastIndexOf("/") + 1).split("_to_");
  return kinds.length !== 2 ? "" : kinds[0] === kinds[1] ? kinds[0] : "two kinds";
}
