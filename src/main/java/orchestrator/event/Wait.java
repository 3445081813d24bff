package orchestrator.event;

/**
 * What an issue waits for, and how that ends.
 *
 * @param what a park's name, or a few words that can follow "waits for"; empty when it waits for nothing
 * @param reason the same as a sentence for people
 * @param wayOut what a person must or can do, as a sentence with commands in backticks; may be empty
 * @param onPull whether that is done on the pull request, and not on the issue
 */
public record Wait(String what, String reason, boolean needsPerson, String wayOut, boolean onPull) {
    private static final String TRY_NOW = "To try now, reply `/orchestrator continue`.";

    public static final Wait NONE = new Wait("", "", false, "", false);

    /** For something that comes by itself. */
    public static Wait of(String what) {
        return new Wait(what, "Waits for " + what + ".", false, "", false);
    }

    public static Wait forPerson(String what, String wayOut) {
        return new Wait(what, of(what).reason, true, wayOut, false);
    }

    /** For a run that is due and can't start yet. Any park that it answers has had its reply. */
    public static Wait ofRun(String what, boolean needsPerson) {
        return new Wait(what, of(what).reason, needsPerson, TRY_NOW, false);
    }

    public boolean delaysARun() {
        return wayOut.equals(TRY_NOW);
    }

    public Wait onThePull() {
        return new Wait(what, reason, needsPerson, wayOut, true);
    }

    public Wait or(Wait other) {
        return what.isEmpty() ? other : this;
    }

    /** The reason and the way out. */
    public String sentences() {
        return (reason + " " + wayOut).strip();
    }
}
