package orchestrator.engine;

/** Adds a line to the {@link Journal} once the effects before it have landed. */
public record Note(String line) implements Bookkeeping {
    @Override
    public void perform(Pass pass) {
        pass.record(Journal.noted(line));
    }
}
