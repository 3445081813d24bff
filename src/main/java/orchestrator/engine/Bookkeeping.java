package orchestrator.engine;

/** An effect that only changes the state, once those before it have landed. After a crash it is simply done again. */
public interface Bookkeeping extends Effect {
    @Override
    default boolean landed(Pass pass) {
        perform(pass);
        return true;
    }
}
