package orchestrator.process;

/** This host's right to act. One that shares its repositories loses it while another host might take its place. */
public interface Permit {
    Permit ALWAYS = new Permit() {
        @Override
        public boolean withdrawn() {
            return false;
        }

        @Override
        public void require() {}
    };

    /** Asks nobody, so it may be called often. */
    boolean withdrawn();

    /** Throws Unavailable while it is withdrawn. */
    void require();
}
