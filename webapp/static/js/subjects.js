// A phone shows only a few of a subject's tabs, so the current one is brought to the middle.

const tabs = document.querySelector(".tabs");
const current = tabs.querySelector("[aria-current]");
if (current) tabs.scrollLeft = current.offsetLeft - (tabs.clientWidth - current.clientWidth) / 2;
