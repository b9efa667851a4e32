// Mends the controls and the roles that the theme and its extensions put on a page.

// The theme leaves the mode empty on a first visit, and then reports that as an error.
document.documentElement.dataset.mode ||= "auto";
document.documentElement.dataset.theme ||= matchMedia("(prefers-color-scheme: dark)").matches
  ? "dark"
  : "light";

document.addEventListener("DOMContentLoaded", () => {
  const all = (selector) => document.querySelectorAll(selector);
  const words = (element) => element.textContent.replace(/\\[()]/g, "").replace(/\s+/g, " ").trim();

  // A screen reader would call every fold "Toggle hidden content", or nothing at all.
  for (const summary of all("details.hide > summary")) summary.removeAttribute("aria-label");
  for (const button of all(".toggle-button")) button.ariaLabel = words(button.parentElement);
  for (const summary of all(".has-children > details > summary")) {
    summary.ariaLabel = `Pages of ${words(summary.closest("li").querySelector("a"))}`;
  }

  // For those who speak to their browser, a button's name must include the words that it shows.
  for (const button of all(".search-button-field")) button.removeAttribute("aria-label");
  for (const button of all(".theme-switch-button")) {
    button.ariaLabel = "Colour mode: light, dark or system settings";
  }

  for (const entry of all(".citation-list > .citation")) entry.role = "listitem";
  for (const sidebar of all("#pst-primary-sidebar")) sidebar.role = "complementary";

  // Firefox stops at whatever can scroll, even off the screen. A sidebar scrolls with its links.
  for (const sidebar of all("#pst-primary-sidebar, #pst-secondary-sidebar")) sidebar.tabIndex = -1;

  // The theme drops the focus from a pressed button to hide its tooltip. A keyboard needs it kept.
  for (const button of all(".theme-switch-button, .sidebar-toggle")) {
    const blur = button.blur.bind(button);
    button.blur = () => button.matches(":focus-visible") || blur();
  }

  // A link within the page closes its drawer, and the reader goes on from that heading.
  for (const drawer of all("#pst-primary-sidebar-modal, #pst-secondary-sidebar-modal")) {
    drawer.addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#']");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault(); // Firefox would follow the link later, and drop the focus.
      history.pushState(null, "", link.href);
      const section = document.getElementById(decodeURIComponent(link.hash.slice(1)));
      const heading = (section ?? document.querySelector(".bd-article")).querySelector("h1, h2, h3, h4");
      // The theme answers "close" too, by sending the focus back to the drawer's button.
      drawer.addEventListener("close", () => goTo(heading ?? section), { once: true });
      drawer.close();
    });
  }

  function goTo(element) {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }
});
