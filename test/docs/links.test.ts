import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { emptyFolder, exec, writeFiles } from "../support/project.ts";

const read = (path) => readFileSync(path, "utf8");

/** Asks npm what it would pack. It packs a copy without scripts, since some versions build despite --ignore-scripts. */
async function shippedFiles() {
  const { scripts, ...manifest } = JSON.parse(read("package.json"));
  const copy = writeFiles(emptyFolder(), { "package.json": JSON.stringify(manifest) });
  const folders = manifest.files.filter((entry) => entry !== "dist" && !entry.startsWith("!"));
  for (const path of ["README.md", "LICENSE", ...folders]) cpSync(path, join(copy, path), { recursive: true });
  const packed = await exec("npm", ["pack", "--dry-run", "--json"], { cwd: copy });
  return packed.json()[0].files.map(({ path }) => path);
}

const SHIPPED = await shippedFiles();

/** A page without its fenced code blocks, which may be indented in a list. */
const proseOf = (markdown) => markdown.replace(/^ *```.*?^ *```$/gms, "");

/** The anchors that GitHub makes of headings: "The gate's host" is `the-gates-host`, and a repeat gets `-1`. */
function anchorsIn(markdown) {
  const slugs = Array.from(proseOf(markdown).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats === 0 ? slug : `${slug}-${repeats}`;
  });
}

/** The relative targets of `[a](target)`, `![a](target)`, `[a]: target`, `src="target"` and `href="target"`. */
function linksIn(markdown) {
  const text = proseOf(markdown).replace(/`[^`\n]*`/g, "");
  const targets = Array.from(text.matchAll(/(?:\]\(|^\[[^\]]+\]: +|\b(?:src|href)=")([^\s)"]+)/gm), ([, to]) => to);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** Whether a link on a page leads to a shipped file or folder, and to a heading there if it names one. */
function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path === "" ? page : posix.join(posix.dirname(page), path).replace(/\/$/, "");
  if (anchor !== undefined) return SHIPPED.includes(target) && anchorsIn(read(target)).includes(anchor);
  return SHIPPED.some((file) => file === target || file.startsWith(`${target}/`));
}

test("every relative link, image and anchor in the package's pages resolves within the package", () => {
  const pages = SHIPPED.filter((path) => path.endsWith(".md"));
  expect(pages).toEqual(
    expect.arrayContaining([
      "README.md",
      "docs/api.md",
      "examples/nr-llm/README.md",
      "tooling/init/template/README.md",
    ]),
  );
  const links = pages.flatMap((page) => linksIn(read(page)).map((link) => [page, link]));
  expect(links.filter(([page, link]) => !resolves(page, link)).map((pair) => pair.join(": "))).toEqual([]);
});

test("every page that the source names is in the package", () => {
  const sources = ["catalog", "client", "examples", "functions", "playground", "policy", "schemas", "tooling"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  // Such as `docs/hosting.md#docker`. A one-letter name, as in `docs/a.md`, is a sample of a tool's argument.
  const page = /\bdocs\/[\w-]{2,}\.md(#[\w-]+)?/g;
  const named = sources.flatMap((source) => (read(source).match(page) ?? []).map((link) => [source, link]));
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(([, link]) => !resolves("README.md", link)).map((pair) => pair.join(": "))).toEqual([]);
});

test("a link to a missing page, a missing heading or an unshipped file is broken", () => {
  const links = linksIn(
    "[a](api.md#errors) [b](gone.md) ![c](gone.png) [d](#gone) [e](../tooling/cli/main.ts) `[f](code)` [g](https://a.example)",
  );
  expect(links.filter((link) => !resolves("docs/cli.md", link))).toEqual([
    "gone.md",
    "gone.png",
    "#gone",
    "../tooling/cli/main.ts",
  ]);
});
