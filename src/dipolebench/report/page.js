// Nothing is computed here: Python ranked every case, and all text goes in as text.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function pickCases(rankings) {
  const cases = rankings.flatMap((ranking) => ranking.cases.map((each) => ({ ...each, ranking })));
  const selects = all(".choices select");
  const body = document.querySelector("#ranking tbody");
  const blank = body.rows[0];
  function show() {
    // Each list offers what was run under the choices to its left, and keeps its own where it can.
    let left = cases;
    selects.forEach((select, i) => {
      const titles = [...new Set(left.map((each) => each.choice[i]))];
      const title = titles.includes(select.value) ? select.value : titles[0];
      select.replaceChildren(...titles.map((text) => new Option(text, text, false, text === title)));
      select.disabled = titles.length === 1;
      left = left.filter((each) => each.choice[i] === title);
      select.nextElementSibling.textContent = left[0].ranking.options[i][title];
    });
    const { answer, basis, rows, ranking } = left[0];
    document.getElementById("answer").textContent = answer;
    document.getElementById("basis").textContent = basis;
    body.replaceChildren(...rows.map(([method, standing, mean, interval, sai, recall, low, high]) => {
      const row = blank.cloneNode(true);
      const texts = [method, standing, ranking.methods[method], mean, interval, sai, recall];
      all("[data-text]", row).forEach((element, i) => (element.textContent = texts[i]));
      row.className = standing;
      row.style.cssText = `--low: ${low}; --mean: ${mean}; --high: ${high}`;
      return row;
    }));
  }
  selects.forEach((select) => select.addEventListener("change", show));
  show();
}

function filterClaims(form) {
  const claims = all(".claim");
  function show() {
    const wanted = new FormData(form);
    const words = wanted.get("words").toLowerCase().split(/\s+/);
    for (const claim of claims) {
      const text = claim.querySelector(".statement").textContent.toLowerCase();
      claim.hidden = !(
        wanted.getAll("verdict").includes(claim.dataset.verdict) &&
        ["", claim.dataset.work].includes(wanted.get("work")) &&
        words.every((word) => text.includes(word))
      );
    }
    document.getElementById("shown").value = `${all(".claim:not([hidden])").length} of ${claims.length} shown.`;
  }
  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  show();
}

all("#rankings").forEach((data) => pickCases(JSON.parse(data.textContent)));
all(".filters").forEach(filterClaims);
// The page holds each picture once.
for (const figure of all("figure")) {
  Object.assign(figure.querySelector("a[download]"), { href: figure.querySelector("img").src, hidden: false });
}
// For browsers that neither print a closed fold nor open one for a link.
addEventListener("beforeprint", () => all(".fold").forEach((fold) => (fold.open = true)));
for (const link of all("a[href^='#figure-']")) {
  link.addEventListener("click", () => document.querySelector(link.hash).closest(".fold")?.setAttribute("open", ""));
}
