/** Puts a link on the clipboard, and says so. */
export async function copyLink(link: string, say: (text: string) => void): Promise<void> {
  try {
    await navigator.clipboard.writeText(link);
    say("Link copied. Send it to a friend.");
  } catch {
    // There is no clipboard on plain HTTP, as when a phone plays over the LAN.
    prompt("Copy this link and send it to a friend:", link);
  }
}
