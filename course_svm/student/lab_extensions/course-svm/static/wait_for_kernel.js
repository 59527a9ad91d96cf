// JupyterLab skips, without a word, every cell that it is asked to run before the notebook has a
// kernel. This extension holds such a command back until there is one. It needs no build step.
{
  const isStarting = (session) => session.kernelDisplayStatus === "initializing";

  async function kernelOf(notebook, shell) {
    const session = notebook.sessionContext;
    // After a shutdown, JupyterLab would start a kernel for the first cell and skip the others.
    if (session.hasNoKernel && !isStarting(session)) await session.startKernel();
    // A command acts on the tab in front, so it also waits while the student is in another.
    while (!notebook.isDisposed && (isStarting(session) || shell.currentWidget !== notebook)) {
      await new Promise((done) => setTimeout(done, 100));
    }
  }

  function activate({ commands, shell }) {
    const execute = commands.execute.bind(commands);
    commands.execute = (id, args) => {
      const notebook = shell.currentWidget;
      const lacksKernel = notebook?.sessionContext && !notebook.sessionContext.session?.kernel;
      if (!id.startsWith("notebook:run-") || !lacksKernel) return execute(id, args);
      return kernelOf(notebook, shell).then(() => notebook.isDisposed || execute(id, args));
    };
  }

  // This is the form in which JupyterLab looks for a prebuilt extension.
  const plugin = { id: "course-svm:wait-for-kernel", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["course-svm"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
}
