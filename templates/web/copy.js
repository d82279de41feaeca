// The page works without this script, which only adds the Copy button.
const [button, fixed, said] = ["copy", "fixed", "copied"].map((id) => document.getElementById(id));
if (fixed && navigator.clipboard) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(fixed.value);
      said.textContent = "Copied";
    } catch {
      fixed.select();
      said.textContent = "Selected: copy it with your keyboard";
    }
  });
}
