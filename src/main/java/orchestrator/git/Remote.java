package orchestrator.git;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Secrets;
import orchestrator.config.Target;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Git that carries the token. It runs in a scratch repository, so nothing that an agent wrote can redirect it. */
public final class Remote {
    private static final Pattern REDIRECTING =
            Pattern.compile("(?i)url\\..*\\.(push)?insteadof|http\\.(.*\\.)?(proxy\\w*|ssl\\w*|curloptresolve)");
    private static final int MAX_TIPS_OFFERED = 64;
    private static final String REFUSED = "GitHub refused the push.";
    private static final String WHOLE = "refs/orchestrator/whole/";

    /** How a push ended, when that is known. A failure that may pass throws Unavailable instead. */
    public sealed interface Push {
        record Landed() implements Push {}

        /** The ref is not where the lease said: someone else has pushed. */
        record Stale() implements Push {}

        /** The summary is a sentence of ours, and the reason is what git or the server said. */
        record Rejected(String summary, String reason) implements Push {}
    }

    /** Hears of each branch that a push has moved. An empty commit stands for no branch. */
    public interface Listener {
        void pushed(String branch, String from, String to);
    }

    private final Clone clone;
    private final Target target;
    private final Git bare;
    private final Secrets secrets;
    private final GitServer server;
    private final ObjectStore objects;
    private final Object baseLock = new Object();
    private volatile Listener listener = (branch, from, to) -> {};

    private volatile Runnable beforePush = () -> {};

    Remote(Clone clone, Target target, Git bare, Secrets secrets) {
        this.secrets = secrets;
        this.clone = clone;
        this.target = target;
        this.bare = bare;
        server = new GitServer(target);
        objects = new ObjectStore(clone);
    }

    public void reportPushesTo(Listener newListener) {
        listener = newListener;
    }

    /** The check is the last thing before each push, and throws to prevent it. */
    public void askBeforePushing(Runnable check) {
        beforePush = check;
    }

    /** Makes sure that the clone has a branch's tip, as GitHub named it. Costs no process when it has. */
    public String obtain(String branch, String tip) {
        // Passes share the base, and one fetch serves them all.
        synchronized (branch.equals(target.baseBranch()) ? baseLock : new Object()) {
            return tracked(branch).equals(Optional.of(tip))
                            && (!objects.incomplete()
                                    || clone.history().ref(wholeRef(branch)).equals(Optional.of(tip)))
                    ? tip
                    : fetch(branch)
                            .orElseThrow(
                                    () -> new GitFailure("the branch " + branch + " is gone from " + target.slug()));
        }
    }

    /** Fetches a branch and gives its tip; empty when the remote has no such branch. */
    public Optional<String> fetch(String branch) {
        var tip = download("refs/heads/" + branch);
        track(branch, tip.orElse(""));
        if (branch.equals(target.baseBranch())) {
            objects.compact();
        }
        return tip;
    }

    public Optional<String> fetch(String remoteRef, String localRef) {
        var tip = download(remoteRef);
        tip.ifPresentOrElse(commit -> clone.setRef(localRef, commit), () -> clone.deleteRef(localRef));
        return tip;
    }

    /** Removes what the clone remembers of a remote branch. */
    public void forget(String branch) {
        track(branch, "");
    }

    /** Where the branch stood when we last fetched or pushed it. */
    public Optional<String> tracked(String branch) {
        return clone.history().ref(trackingRef(branch));
    }

    /** Empty when the clone has never seen the base branch. */
    public Optional<String> trackedBase() {
        return tracked(target.baseBranch());
    }

    /** The remote's refs that match a pattern, each with its commit. */
    public Map<String, String> list(String pattern) {
        var base = "refs/heads/" + target.baseBranch();
        var refs = clone.inScratchRepository(git -> server.output(git, "ls-remote", url(), pattern, base))
                .lines()
                .map(line -> line.split("\t", 2))
                .collect(Collectors.toMap(fields -> fields[1], fields -> fields[0], (one, same) -> one, HashMap::new));
        // Git takes a proxy's error page for an empty repository, so an answer without the base proves no absence.
        if ((pattern.equals(base) ? refs.get(base) : refs.remove(base)) == null) {
            throw new GitFailure(
                    "the remote of " + target.slug() + " does not show its base branch " + target.baseBranch());
        }
        return refs;
    }

    /**
     * Moves a remote ref to exactly this commit, only if it still stands on the lease. Its LFS objects go first, and
     * nothing goes if it holds a secret.
     *
     * @param commit empty to delete the ref
     * @param lease empty when the ref must not exist yet
     */
    public Push push(String ref, String commit, String lease) {
        if (commit.isEmpty()) {
            return send(ref, commit, lease);
        }
        beforePush.run();
        var published = Stream.concat(trackedBase().stream(), Stream.of(lease))
                .filter(clone.history()::has)
                .toList();
        return new Outgoing(clone, published, secrets.known())
                .prepare(commit)
                .orElseGet(() -> send(ref, commit, lease));
    }

    private Push send(String ref, String commit, String lease) {
        beforePush.run();
        var result = clone.inScratchRepository(git -> server.run(
                git,
                "push",
                "--porcelain",
                "--no-verify",
                "--force-with-lease=" + ref + ":" + lease,
                url(),
                commit + ":" + ref));
        var said = Text.tail(
                Text.paragraphs(result.errors().strip(), result.output().strip()), 1500);
        if (result.ok()) {
            if (ref.startsWith("refs/heads/")) {
                var branch = ref.substring("refs/heads/".length());
                listener.pushed(branch, lease, commit);
                track(branch, commit);
            }
            return new Push.Landed();
        }
        if (result.output().contains("(stale info)")) {
            return new Push.Stale();
        }
        if (result.output().contains("[remote rejected]")
                && !said.matches(
                        "(?is).*(cannot lock ref|failed to update ref|internal server error|unpacker error).*")) {
            return new Push.Rejected(REFUSED, said);
        }
        if (said.contains("Permission to") || said.contains("error: 403") || said.contains("Write access")) {
            return new Push.Rejected(REFUSED, said);
        }
        throw new GitFailure("git push failed: " + said);
    }

    /** A setting in the clone that tries to send git elsewhere. We never obey one, but a person should look at it. */
    public Optional<String> redirectingSetting(Worktree worktree) {
        var names = bare.with(Map.of(
                        "GIT_DIR",
                        worktree.exists()
                                ? worktree.adminDir().toString()
                                : clone.gitDir().toString()))
                .run("config", "--list", "--includes", "--name-only");
        return names.lines().filter(name -> REDIRECTING.matcher(name).matches()).findFirst();
    }

    /** A shallow clone gets its whole history, since no rebase or size is right without the commit where a branch forked. */
    private Optional<String> download(String remoteRef) {
        return clone.inScratchRepository(git -> {
            OwnDirectories.offer(git, knownTips());
            boolean shallow = objects.shallow();
            var result = server.run(
                    git,
                    "fetch",
                    shallow ? "--unshallow" : "--no-prune",
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    url(),
                    "+" + remoteRef + ":refs/fetched");
            if (!result.ok()
                    && (!result.errors().contains("couldn't find remote ref")
                            || list(remoteRef).containsKey(remoteRef))) {
                throw new GitFailure(
                        "git fetch failed: " + Text.tail(result.errors().strip(), 500));
            }
            if (shallow && result.ok()) {
                objects.deepenedIn(git.directory());
            }
            return Disk.read(git.directory().resolve("refs/fetched")).map(String::strip);
        });
    }

    private void track(String branch, String commit) {
        if (commit.isEmpty()) {
            clone.deleteRef(trackingRef(branch));
            clone.deleteRef(wholeRef(branch));
            return;
        }
        clone.setRef(trackingRef(branch), commit);
        if (objects.incomplete()) {
            clone.setRef(wholeRef(branch), commit);
        }
    }

    /** In a shallow or partial clone: the last tip that we brought in with all its history and content. */
    private String wholeRef(String branch) {
        return WHOLE + clone.names().branchSegment() + "/" + branch;
    }

    private String trackingRef(String branch) {
        return "refs/remotes/" + target.remote() + "/" + branch;
    }

    /** What we have all of, so that the server sends only what is new. */
    private Stream<String> knownTips() {
        var history = clone.history();
        var tips = objects.incomplete()
                ? history.refs(WHOLE).values().stream()
                : Stream.concat(
                        trackedBase().stream(),
                        history.refs("refs/heads/").values().stream().limit(MAX_TIPS_OFFERED));
        return tips.filter(history::has);
    }

    String server() {
        return server.address();
    }

    String url() {
        return server.url();
    }

    Git signed(Git git, Map<String, String> otherSettings) {
        return server.signed(git, otherSettings);
    }
}
