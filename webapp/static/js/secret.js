// The button that copies a link or a token.

const secret = document.getElementById("secret");

document.getElementById("copy").addEventListener("click", () => {
  secret.select();
  // navigator.clipboard exists only over HTTPS, and a farm's first invitations are often made without it.
  document.getElementById("copied").hidden = !document.execCommand("copy");
});
