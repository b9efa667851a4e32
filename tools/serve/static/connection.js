// The page's end of `running/connection.py`. It opens on demand, and the kernel ends with it.

export class Connection {
  #socket = null;

  constructor() {
    addEventListener("pagehide", () => this.close());
  }

  /** Give the task's report, which is `{outcome: "lost"}` if the connection closes first. */
  perform(task, onProgress) {
    const isOpen = this.#socket?.readyState === WebSocket.OPEN;
    const socket = isOpen ? this.#socket : new WebSocket(`ws://${location.host}/kernel`);
    this.#socket = socket;
    return new Promise((resolve) => {
      socket.onclose = () => resolve({ outcome: "lost" });
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "report") resolve(message);
        else onProgress(message);
      };
      socket.onopen = () => socket.send(JSON.stringify({ type: "task", ...task }));
      if (isOpen) socket.onopen();
    });
  }

  stop() {
    if (this.#socket?.readyState !== WebSocket.OPEN) this.close();
    else this.#socket.send(JSON.stringify({ type: "stop" }));
  }

  close() {
    this.#socket?.close();
    this.#socket = null;
  }
}
