// Enter searches in the page's present mode, so that it never shows a grader the arms' lists.
const box = document.querySelector("textarea[name=q]");
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    box.form.requestSubmit(document.getElementById("grading") && box.form.elements.blind);
  }
});
