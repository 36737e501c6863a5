// Prints the errors that Khronos's validator finds in the files named, and fails if there are any.
const fs = require("node:fs");
const path = require("node:path");
const { validateBytes } = require("gltf-validator");

// A small Buffer is a window on a shared pool, which the validator would read from its start.
const bytesOf = (file) => Uint8Array.from(fs.readFileSync(file));

(async () => {
  for (const file of process.argv.slice(2)) {
    const beside = async (uri) => bytesOf(path.resolve(path.dirname(file), decodeURIComponent(uri)));
    const report = await validateBytes(bytesOf(file), { externalResourceFunction: beside, maxIssues: 0 });
    for (const { code, pointer, message } of report.issues.messages.filter((issue) => issue.severity === 0).slice(0, 5)) {
      console.log(`${file}: ${code} at ${pointer}: ${message}`);
      process.exitCode = 1;
    }
  }
})();
