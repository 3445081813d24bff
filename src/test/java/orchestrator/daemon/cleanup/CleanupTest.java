package orchestrator.daemon.cleanup;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.engine.Claims;
import orchestrator.event.Event;
import orchestrator.event.TerminalArtifactCleanup;
import orchestrator.git.Names;
import orchestrator.process.FileLock;
import orchestrator.process.Threads;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CleanupTest {
    @AutoClose
    private final World world = new World();

    private final PersonsGit clone = new PersonsGit(world.clonePath());
    private final Path worktrees = world.deployment.folder.resolve("worktrees");
    private final Path hostLock = worktrees.resolve(".artifact-maintenance.lock");
    private final Map<Integer, String> decided = new ConcurrentHashMap<>();

    @Test
    void eachGateKeepsWhatItProtectsAndTheRestGoes() {
        var expected = new HashMap<Integer, String>();
        var merged = finished();
        var pull = publish(merged);
        world.repo.merge(pull);
        expected.put(merged.number, "cleaned reclaimed current");

        var legacy = ended();
        clone.run("worktree", "add", "-qb", Names.legacyBranch(legacy.number), worktrees + "/issue-" + legacy.number);
        clone.run("branch", branch(legacy));
        expected.put(legacy.number, "cleaned reclaimed mixed");

        var remoteOnly = ended();
        world.repo.git.run("branch", branch(remoteOnly), "main");
        expected.put(remoteOnly.number, "cleaned reclaimed remote_only");

        var unproven = new HashMap<LocalIssue, String>();
        world.repo.setOpen(noted(unproven, branchOnly(), "the issue is open"), true);
        world.repo.addLabel(noted(unproven, branchOnly(), "not done or rejected alone"), "in_review", "someone");
        world.repo.comment(
                noted(unproven, branchOnly(), "does not parse"),
                LocalRepository.BOT,
                PinnedCodec.OPENING + " {oops}-->");
        var reviewed = publish(noted(unproven, branchOnly(), "is open"));
        world.pin(noted(unproven, branchOnly(), "is open"), state -> state.put("pr_number", reviewed.number));
        git(noted(unproven, finished(), "is not on the issue's branch")).run("checkout", "-q", "--detach");
        Disk.write(world.worktree(noted(unproven, finished(), "work in notes")).resolve("notes"), "mine");
        world.env.put("TERMINAL_ARTIFACT_CLEANUP_KEEP_IGNORED", "on");
        Disk.write(world.clonePath().resolve(".git/info/exclude"), "*.o\n");
        Disk.write(world.worktree(noted(unproven, finished(), "the ignored")).resolve("build/a.o"), "");
        clone.run(
                "worktree",
                "lock",
                world.worktree(noted(unproven, finished(), "is locked")).toString());
        var unreadable = noted(unproven, branchOnly(), "502");
        world.fail(request -> request.path().endsWith("/issues/" + unreadable.number), Fault.REFUSED);
        unproven.keySet().forEach(issue -> expected.put(issue.number, "retained unproven current"));

        var lastCopy = noted(unproven, finished(), "neither in the base nor in a pull request");
        git(lastCopy).run("commit", "-q", "--allow-empty", "-m", "unpushed");
        expected.put(lastCopy.number, "retained unproven current " + branch(lastCopy));

        var fresh = finished();
        expected.put(fresh.number, "retained recent_activity current");
        var inUse = branchOnly();
        clone.run("checkout", "-q", branch(inUse));
        expected.put(inUse.number, "retained branch_checked_out current " + branch(inUse));
        var claimed = branchOnly();
        expected.put(claimed.number, "retained active_claim current");
        world.clock.skip(Duration.ofHours(2));
        Disk.unchecked(() -> Files.setLastModifiedTime(world.worktree(fresh), FileTime.from(world.clock.instant())));

        var lines = new ArrayList<String>();
        var before = clone.run("branch", "--format=%(refname:short)").lines().toList();
        new Claims(worktrees, world.repo.id).holding(claimed.number, () -> {
            cleanup().preview(lines::add);
            assertThat(decided).isEmpty();
            assertThat(world.worktree(merged)).exists();
            assertThat(world.requests).noneMatch(served -> served.request().write());
            cleanup().once();
            return true;
        });

        assertThat(lines.get(0))
                .isEqualTo("acme/widgets#1: would remove %s, local %s, remote %2$s"
                        .formatted(world.worktree(merged), branch(merged)));
        unproven.forEach((issue, why) -> assertThat(lines)
                .anyMatch(line -> line.startsWith("acme/widgets#" + issue.number + ": stays") && line.contains(why)));
        assertThat(decided).isEqualTo(expected);
        var gone = List.of(branch(merged), branch(legacy), Names.legacyBranch(legacy.number));
        assertThat(clone.run("branch", "--format=%(refname:short)").lines())
                .containsExactlyElementsOf(
                        before.stream().filter(name -> !gone.contains(name)).toList());
        assertThat(world.repo.refs()).containsOnlyKeys("refs/heads/main", "refs/heads/" + reviewed.branch);
        assertThat(world.worktree(merged)).doesNotExist();
        assertThat(worktrees.resolve("issue-" + legacy.number)).doesNotExist();
        assertThat(clone.run("worktree", "list").lines()).hasSize(7);
        assertThat(world.requests)
                .noneMatch(
                        served -> served.request().write() && !served.request().git());
    }

    @Test
    void aPushOrACommitAfterTheProofSurvivesAndARefusalEndsThatIssue() {
        var pushedTo = branchOnly();
        var committedTo = branchOnly();
        var guarded = branchOnly();
        world.repo.git.run("branch", branch(pushedTo), "main");
        world.repo.git.run("branch", branch(guarded), "main");
        var hook = world.repo.git.directory().resolve("hooks/update");
        Disk.write(hook, "#!/bin/sh\necho protected >&2; exit 1\n");
        assertThat(hook.toFile().setExecutable(true)).isTrue();
        world.before(
                request -> request.path().endsWith("/issues/" + pushedTo.number),
                () -> world.repo.commit(branch(pushedTo), Map.of("late", "work"), "late"));
        world.before(
                request -> request.path().endsWith("/issues/" + committedTo.number),
                () -> clone.run(
                        "branch", "-f", branch(committedTo), clone.run("commit-tree", "-m", "x", "HEAD^{tree}")));
        cleanup().once();

        assertThat(decided)
                .isEqualTo(Map.of(
                        pushedTo.number, "retained tip_moved current " + branch(pushedTo),
                        committedTo.number, "retained tip_moved current " + branch(committedTo),
                        guarded.number, "failed remote_delete_failed current " + branch(guarded)));
        assertThat(world.files(branch(pushedTo))).contains("late");
        assertThat(clone.run("branch", "--list", "orchestrator/*").lines()).hasSize(3);
    }

    @Test
    void nothingGoesWithoutTheHostAfterASignalOrPastTheTimeLimit() {
        var issue = branchOnly();
        var poller = FileLock.tryShared(hostLock).orElseThrow();
        try (poller) {
            cleanup().once();
        }
        Disk.delete(hostLock);
        Disk.write(hostLock.resolve("in-the-way"), "");
        cleanup().once();
        Disk.delete(hostLock);

        var signalled = cleanup();
        world.before(request -> request.path().endsWith("/pulls"), () -> signalled.stop(Duration.ZERO));
        signalled.once();
        world.before(request -> request.path().endsWith("/pulls"), () -> world.clock.skip(Duration.ofMinutes(2)));
        cleanup().once();
        assertThat(decided).isEmpty();
        assertThat(clone.run("branch", "--list", branch(issue))).isNotEmpty();

        cleanup().once();
        assertThat(decided).isEqualTo(Map.of(issue.number, "cleaned reclaimed current"));
    }

    @Test
    void namesThatAnotherRepositoryCouldOwnAndLinksAreLeftAlone() {
        var issue = branchOnly();
        clone.run("branch", Names.legacyBranch(issue.number));
        var elsewhere = world.deployment.folder.resolve("elsewhere");
        clone.run("worktree", "add", "-q", "--detach", elsewhere.toString());
        Disk.unchecked(() -> Files.createDirectories(world.worktree(issue).getParent()));
        Disk.unchecked(() -> Files.createSymbolicLink(world.worktree(issue), elsewhere));
        world.env.merge("REPOS", ";acme/unreachable|" + world.clonePath() + "|main", String::concat);
        cleanup().once();

        assertThat(decided).isEqualTo(Map.of(issue.number, "cleaned reclaimed current"));
        assertThat(clone.run("branch", "--list", "orchestrator/*")).isEqualTo(Names.legacyBranch(issue.number));
        assertThat(world.worktree(issue).resolve("README.md")).exists();
    }

    @Test
    void aPollerWaitsForACleanupHoldsTheHostAndCleansBetweenTicks() throws InterruptedException {
        branchOnly();
        world.env.putAll(Map.of("POLL_INTERVAL", "1", "TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS", "1"));
        var released = new AtomicBoolean();
        var seen = new CopyOnWriteArrayList<String>();
        world.before(
                request -> true, () -> seen.add("released " + released + ", free " + free(FileLock::tryExclusive)));
        world.before(
                request -> request.path().endsWith("/pulls") && request.query().containsKey("head"),
                () -> seen.add("shareable " + free(FileLock::tryShared)));
        var another = FileLock.tryExclusive(hostLock).orElseThrow();
        try (another) {
            world.poll();
            // A whole start of another command passes meanwhile.
            assertThat(world.wiring().configuration().targets()).hasSize(1);
            released.set(true);
        }
        world.await(
                "the cleanup",
                () -> !world.emitted(TerminalArtifactCleanup.class).isEmpty());
        assertThat(seen).containsExactly("released true, free false", "shareable false");

        world.script = run -> ScriptedAgents.Reply.saying("Which colour?");
        var next = world.open("Work goes on");
        world.await("the next issue", () -> world.parked(next));
    }

    @Test
    void aDueCleanupWaitsForTheRunningAgent() {
        world.env.putAll(Map.of("POLL_INTERVAL", "1", "TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS", "1"));
        world.open("In flight", "workflow:implementing");
        var ticks = new AtomicInteger();
        var overdue = new CompletableFuture<Boolean>();
        var ended = new AtomicBoolean();
        var endedBeforeCleanup = new CompletableFuture<Boolean>();
        world.script = run -> ScriptedAgents.Reply.saying("Which colour? " + overdue.join());
        var daemon = world.wiring().daemon((origin, event) -> {
            if (event instanceof Event.Ticked && !world.runs.isEmpty() && ticks.incrementAndGet() == 3) {
                overdue.complete(true);
            } else if (event instanceof Event.AgentExit) {
                ended.set(true);
            } else if (event instanceof TerminalArtifactCleanup) {
                endedBeforeCleanup.complete(ended.get());
            }
        });
        try {
            Threads.IO.execute(daemon::poll);
            assertThat(endedBeforeCleanup).succeedsWithin(Duration.ofMinutes(2)).isEqualTo(true);
        } finally {
            daemon.stop();
        }
    }

    @Test
    void aPollerPollsWhereTheLockCannotWork() {
        Disk.write(hostLock.resolve("in-the-way"), "");
        var issue = world.open("Still served");
        world.tick();
        assertThat(world.stage(issue)).isNotEmpty();
    }

    private boolean free(Function<Path, Optional<FileLock>> take) {
        var lock = take.apply(hostLock);
        lock.ifPresent(FileLock::close);
        return lock.isPresent();
    }

    private Cleanup cleanup() {
        return world.wiring()
                .cleanup((origin, event) -> assertThat(decided.put(
                                origin.issue(),
                                Json.tree(event)
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .collect(joining(" "))))
                        .isNull());
    }

    private static LocalIssue noted(Map<LocalIssue, String> reasons, LocalIssue issue, String why) {
        reasons.put(issue, why);
        return issue;
    }

    private LocalIssue ended() {
        var issue = world.open("Finished", "done");
        world.repo.setOpen(issue, false);
        return issue;
    }

    private LocalIssue branchOnly() {
        var issue = ended();
        clone.run("branch", branch(issue), "main");
        return issue;
    }

    private LocalIssue finished() {
        var issue = ended();
        clone.run("worktree", "add", "-qb", branch(issue), world.worktree(issue).toString(), "main");
        return issue;
    }

    /** A pull request whose head is a commit that the clone has never seen. */
    private LocalIssue publish(LocalIssue issue) {
        world.repo.commit(branch(issue), Map.of("work-" + issue.number, "done"), "feat: work");
        return world.repo.openPull(LocalRepository.BOT, "Work", "", branch(issue));
    }

    private PersonsGit git(LocalIssue issue) {
        return new PersonsGit(world.worktree(issue));
    }

    private String branch(LocalIssue issue) {
        return new Names(world.repo.slug).branch(issue.number);
    }
}
