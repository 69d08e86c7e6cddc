// From two files to a model.

import { getAll, path, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { linkTo } from "../lib/routes.js";
import { freeName } from "../lib/words.js";
import { ask, field, form, segmented } from "../parts/controls.js";
import { methodPicker } from "../parts/method.js";
import { emptyState, notice } from "../parts/notices.js";
import { sourceBox } from "../parts/source-box.js";

const EXAMPLE_MODEL = "pollinators";
const FORMATS = "RIS, BibTeX, MEDLINE, EndNote, CSV, Excel, JSON, browser bookmarks, PDF and text, also zipped.";

export async function startView({ granted }) {
  if (granted.read_only) {
    const browse = h("a.button", { href: "#/models" }, "See the models");
    return emptyState("This key is read-only", "It can read, search and export, but not upload or train.", browse);
  }
  const [collections, models, methods] = await Promise.all(
    [path`/collections`, path`/models`, path`/methods`].map(getAll),
  );
  const modelNames = models.map(({ name }) => name);
  const setup = {
    goal: "more",
    kind: "text",
    choose: (name, value) => page.querySelector(`[name=${name}][value=${value}]`).click(),
  };
  const shared = { setup, stored: collections.filter(({ kind }) => kind), onChange: update };
  const liked = sourceBox({
    ...shared,
    isExamples: true,
    title: "Your examples",
    hint: "What you like. Ten are a good start.",
  });
  const pile = sourceBox({ ...shared, title: "The pile to search", hint: "What you haven’t read, however much." });
  const unwanted = sourceBox({
    ...shared,
    isExamples: true,
    title: "What you don’t want",
    hint: "Only if you have some.",
  });
  const allSources = () => [liked, pile, unwanted].flatMap(({ sources }) => sources);
  const name = h("input", {
    name: "name",
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*",
    title: "Letters, digits, . _ and -",
  });
  const method = methodPicker(methods);
  const [submit, advice, failure] = [h("button.primary.large"), h("p.muted"), h("div")];

  function update() {
    const forClasses = setup.goal === "classes";
    const searchesItself = !pile.sources.length && liked.sources.some(({ where }) => where.length || forClasses);
    const obstacle =
      (!liked.sources.length && (forClasses ? "Add examples, each with a label." : "Add your examples to begin.")) ||
      (allSources().some(({ collection }) => !collection) && "Every file must be imported or removed first.") ||
      (forClasses && !liked.sources.every(({ hasLabels }) => hasLabels) && "The examples need labels.") ||
      (!pile.sources.length && !searchesItself && "Add a pile, or use only a part of your file as examples.");
    advice.textContent = obstacle || (searchesItself ? "The rest of the same file will be searched." : "");
    submit.disabled = Boolean(obstacle);
    submit.textContent = forClasses ? "Sort the pile" : "Find more like these";
    unwanted.element.hidden = forClasses;
    example.disabled = allSources().length > 0;
    const [first] = liked.sources;
    name.placeholder = first
      ? freeName(first.where[0]?.replace(/^(folder|tags)=|.*/, "") || first.name, modelNames)
      : "";
  }

  function onchange({ target }) {
    setup[target.name] = target.value;
    if (target.name === "goal") method.offer(setup.goal === "classes" ? "labeled" : "positives");
    for (const source of allSources()) {
      if (target.name === "kind" && source.files) source.load();
      else source.show();
    }
    update();
  }

  async function train() {
    const selections = ({ sources }, filter) =>
      sources.map(({ collection, where }) => ({ collection: collection.name, where: filter ?? where }));
    const examples =
      setup.goal === "classes"
        ? { labeled: selections(liked, ["label!="]) }
        : { positives: selections(liked), negatives: selections(unwanted) };
    const corpus = (pile.sources.length ? pile : liked).sources.map(({ collection }) => collection.name);
    const spec = { name: name.value || name.placeholder, ...method.chosen(), corpus, ...examples };
    const replacing = h("p", "It gets a new version that learns from these collections. Your marks stay.");
    if (modelNames.includes(spec.name) && !(await ask(`“${spec.name}” exists`, replacing, "Train it anew"))) return;
    try {
      await post(path`/models`, spec);
      location.hash = linkTo(["models", spec.name]);
    } catch (error) {
      fill(failure, notice("error", error.message));
    }
  }

  async function tryExample() {
    setup.choose("goal", "more");
    setup.choose("kind", "text");
    example.disabled = true;
    const add = async (box, stem) => {
      const content = await (await fetch(`examples/${stem}.jsonl`)).blob();
      await box.addFiles([new File([content], `${stem}.jsonl`)], `example-${stem}`);
    };
    await Promise.all([add(liked, "liked"), add(pile, "papers")]);
    name.value = EXAMPLE_MODEL;
    submit.click();
  }

  const example = h("button", { onclick: tryExample }, "Try an example");
  const invitation = h("p.example", example, "Ten made-up papers on bees, and a pile to search.");
  const goals = segmented("Goal", "goal", { more: "Find more like them", classes: "Sort into classes" });
  const kinds = segmented("The files hold", "kind", { text: "Text", table: "Rows of numbers" });
  const settings = h("div.panel.stack", field("Name", name), method.element);
  const page = h(
    "div.start",
    h("h1.slogan", "Give it what you like. It finds the rest."),
    h("p.lead", `It reads ${FORMATS}`),
    !modelNames.includes(EXAMPLE_MODEL) && invitation,
    form(
      ".stack",
      train,
      h("div.row.setup", { onchange }, goals, kinds),
      h("div.pair", liked.element, pile.element),
      h("details", h("summary", "More options"), h("div.pair", unwanted.element, settings)),
      failure,
      h("div.row", submit, advice),
    ),
  );
  method.offer("positives");
  update();
  return page;
}
