// Dropping files and folders, and a few conveniences. Everything else is links, forms and htmx.
"use strict";

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [[file, entry.fullPath.slice(1)]];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {  // A folder comes a hundred entries at a time.
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    for (const each of some) found.push(...await filesIn(each));
  }
}

function upload(form, files) {
  const status = form.querySelector("[role=status]");
  const bytes = files.reduce((sum, [file]) => sum + file.size, 0);
  if (!files.length) {
    status.textContent = "There were no files in that.";
    return;
  }
  if (bytes > Number(form.dataset.mostBytes) || files.length > Number(form.dataset.mostFiles)) {
    status.textContent = `The limit is ${form.dataset.limit}. Bring them in several parts.`;
    return;
  }
  const body = new FormData(form);
  body.delete("files");
  for (const [file, path] of files) body.append("files", file, path);
  const request = new XMLHttpRequest();
  request.upload.onprogress = (event) => {
    status.textContent = `Copying the files: ${Math.round(100 * event.loaded / event.total)}%`;
  };
  request.onloadend = () => {
    if (request.status === 200) location.assign(request.responseText);
    else status.textContent = "The files did not arrive. Is samehand still running? Reload, and try again.";
  };
  request.open("POST", form.action);
  request.setRequestHeader("X-Upload", "yes");
  request.send(body);
}

for (const form of document.querySelectorAll("form.drop")) {
  form.addEventListener("dragover", () => form.classList.add("over"));
  form.addEventListener("dragleave", () => form.classList.remove("over"));
  form.addEventListener("drop", async (event) => {
    form.classList.remove("over");
    // The entries are gone once this handler first waits.
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file")
      .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const found = items.map(([entry, file]) => entry ? filesIn(entry) : [[file, file.name]]);
    upload(form, (await Promise.all(found)).flat());
  });
  form.addEventListener("change", (event) => {
    upload(form, [...event.target.files].map((file) => [file, file.webkitRelativePath || file.name]));
  });
}

// A file that misses its target must not replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

for (const input of document.querySelectorAll("[data-submits]")) {
  input.addEventListener("change", () => input.form.requestSubmit());
}

for (const input of document.querySelectorAll("[data-filters]")) {
  input.addEventListener("input", () => {
    const wanted = input.value.toLowerCase();
    for (const row of document.getElementById(input.dataset.filters).tBodies[0].rows) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
    }
  });
}

// A finished run shows its result at once, unless that would lose what is being typed.
let isTyping = false;
addEventListener("input", (event) => { isTyping ||= event.target.form?.method === "post"; });
addEventListener("finished", () => isTyping || location.reload());

document.getElementById("lots")?.addEventListener("change", ({target: {form}}) => {
  const isSplit = [...form.querySelectorAll("#lots select")].some((each) => each.value === "split");
  const dates = document.getElementById("dates");
  if (dates) [dates.hidden, form.elements.from.required] = [!isSplit, isSplit];
});

for (const name of ["htmx:sendError", "htmx:responseError", "htmx:afterSwap"]) {
  addEventListener(name, () => {
    document.getElementById("stopped").hidden = name === "htmx:afterSwap";
  });
}
