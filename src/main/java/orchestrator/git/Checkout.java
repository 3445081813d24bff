package orchestrator.git;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A worktree, for those who may only look at it. {@link Worktree} says what each question means. */
public interface Checkout {
    Path path();

    boolean exists();

    String head();

    Optional<String> branchTip();

    boolean onItsBranch();

    boolean checkedOutElsewhere();

    List<String> changes();

    boolean rebasing();

    List<String> conflictedFiles();

    Worktree.Rebase trial(String onto, String upstream);

    Optional<String> note(String name);

    void note(String name, String text);
}
