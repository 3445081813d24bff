package orchestrator.state;

/** Whatever a feature can read its record from. */
public interface HasState {
    PinnedState state();
}
