// Swagger UI gives a parameter's menu no name for screen readers.

new MutationObserver(() => {
  for (const menu of document.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    menu.setAttribute("aria-label", menu.closest("[data-param-name]").dataset.paramName);
  }
}).observe(document.getElementById("swagger-ui"), { childList: true, subtree: true });
