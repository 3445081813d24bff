package orchestrator.github;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.Settings;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.kohsuke.github.GHRepository;

/** One repository on GitHub, in our own records. Every call may throw Unavailable or Refused. */
public final class GitHubRepository implements GitHubReader {
    /** What keeps every token of an account from writing issues and pull requests. */
    public enum WriteObstacle {
        ARCHIVED,
        ISSUES_OFF,
        ROLE
    }

    private final Connector connector;
    private final Rest rest;
    private final GHRepository repository;
    private final Listings listings;
    private final Author account;
    private final OwnWrites ownWrites;
    private final Checks checks;
    private final Merging merging;
    private final LabelOrders labelOrders;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    private final FormerAccounts former;
    private final UnchangedPulls unchanged;
    private volatile Consumer<String> beforeLabelling = label -> {};

    public GitHubRepository(Connector connector, String slug) {
        this(connector, slug, new FormerAccounts(List.of(), body -> false));
    }

    GitHubRepository(Connector connector, String slug, FormerAccounts former) {
        this.former = former;
        this.connector = connector;
        rest = new Rest(connector, slug);
        unchanged = new UnchangedPulls(rest);
        checks = new Checks(rest);
        merging = new Merging(rest, checks);
        ownWrites = new OwnWrites(connector.clock(), rest::githubTime);
        labelOrders = new LabelOrders(this::labelChanges, ownWrites::githubTime);

        var user = Threads.IO.submit(connector::account);
        repository = call(() -> connector.library().getRepository(slug));
        listings = new Listings(rest, repository);
        account = Threads.await(user);
    }

    /** From now on a flood of comments is kept only in part, unless these settings have us listen to their authors. */
    GitHubRepository listeningAs(Settings settings) {
        rest.abridgeComments(Abridgement.ofComments(settings, account, former));
        return this;
    }

    /** How far GitHub's clock is ahead of ours. Take it off a time from GitHub before comparing that with the present. */
    @Override
    public Duration clockAhead() {
        return ClockSkew.beyondNoise(Duration.between(connector.clock().instant(), ownWrites.githubTime()));
    }

    public long id() {
        return repository.getId();
    }

    /** That of the account that we write as. */
    public String login() {
        return account.login();
    }

    public String defaultBranch() {
        return repository.getDefaultBranch();
    }

    /** The rules that a push of ours to the branch would meet. The branch need not exist. */
    public List<PushRule> pushRules(String branch) {
        return PushRule.on(rest, branch);
    }

    /** Whether our account, or one that we had before, wrote this. Either may be a person's, too. */
    @Override
    public boolean wrote(Author author) {
        return account.sameAccount(author) || former.include(author);
    }

    public Pacing pacing() {
        return connector.pacing();
    }

    /** A token can be narrower than its account, which GitHub shows only by refusing a write. */
    public Optional<WriteObstacle> writeObstacle() {
        var json = rest.get("").json();
        if (json.path("archived").asBoolean()) {
            return Optional.of(WriteObstacle.ARCHIVED);
        }
        if (!json.path("has_issues").asBoolean(true)) {
            return Optional.of(WriteObstacle.ISSUES_OFF);
        }
        // An app has no role.
        return Optional.of(WriteObstacle.ROLE)
                .filter(role ->
                        !account.bot() && !json.path("permissions").path("push").asBoolean(true));
    }

    /** True once for each topic, so that a lasting lack of access is logged once. */
    @Override
    public boolean firstWarningOf(String topic) {
        return warned.add(topic);
    }

    @Override
    public Checks checks() {
        return checks;
    }

    @Override
    public Merging merging() {
        return merging;
    }

    public LabelOrders labelOrders() {
        return labelOrders;
    }

    /** Each label's description, by its name. */
    public Map<String, String> labels() {
        return listings.labels();
    }

    /** The listener hears each label's name before we put it on anything. */
    public void beforeLabelling(Consumer<String> listener) {
        beforeLabelling = listener;
    }

    public void createLabel(String name, String colour, String description) {
        call(() -> repository.createLabel(name, colour, description));
    }

    public void renameLabel(String old, String name, String colour, String description) {
        rest.write(
                "PATCH",
                "/labels/" + Rest.escape(old),
                Map.of("new_name", name, "color", colour, "description", description));
    }

    /** Empty when the issue was deleted, or transferred to another repository. */
    @Override
    public Optional<Issue> issue(int number) {
        return Rest.unlessGone(() -> ownWrites.issue(
                        number, () -> Issue.of(rest.get("/issues/" + number).json())))
                .map(labelOrders::vetted);
    }

    /** Open issues and pull requests, oldest first. */
    public List<Issue> openIssues() {
        return rows(listings::open);
    }

    /** One page of the open issues that wear the label, oldest first. */
    @Override
    public List<Issue> oldestIssues(String label) {
        return rows(() -> listings.oldestOpen(label));
    }

    public List<Issue> closedIssues(String label) {
        return rows(() -> listings.closed(label));
    }

    /** One page of the issues that wear the label, open or not, latest change first. */
    public List<Issue> latestIssues(String label) {
        return rows(() -> listings.latest(label));
    }

    /** The issues that our account opened and that were touched since the given time. */
    @Override
    public List<Issue> ownIssues(Instant since) {
        var ours =
                ownWrites.ownIssues(() -> listings.openedBy(connector.account().login(), since));
        // GitHub refuses the name of an account that was deleted.
        var earlier = former.logins().stream()
                .flatMap(login -> Rest.unlessRefused(() -> listings.openedBy(login, since)).stream())
                .flatMap(List::stream);
        return Stream.concat(ours.stream(), earlier).distinct().toList();
    }

    /** Issues and pull requests, as they change. */
    public Feed<Issue> issueFeed() {
        return new Feed<>(
                rest,
                "/issues?state=all&sort=updated&direction=desc",
                row -> Optional.of(Issue.of(row).abridged())
                        .filter(issue -> !ownWrites.predates(issue))
                        .map(unchanged::noted)
                        .map(labelOrders::listed));
    }

    /** The numbers of the issues and pull requests on which someone else writes or edits a comment. */
    public Feed<Integer> commentFeed() {
        return new Feed<>(
                rest,
                "/issues/comments?sort=updated&direction=desc",
                row -> ownWrites.has(Comment.of(row)) ? Optional.empty() : Optional.of(Comment.issueNumber(row)));
    }

    /** The numbers of the pull requests on which an inline comment is written or edited. */
    public Feed<Integer> inlineCommentFeed() {
        return new Feed<>(
                rest, "/pulls/comments?sort=updated&direction=desc", row -> Optional.of(Comment.issueNumber(row)));
    }

    /** The new issue's number. */
    public int createIssue(String title, String body, String label) {
        beforeLabelling.accept(label);
        var issue = repository.createIssue(title).body(body).label(label);
        int number = ownWrites.creating(0, body, () -> call(issue::create)).getNumber();
        labelOrders.afterAdding(number, label, List.of(label));
        return ownWrites.createdIssue(number);
    }

    public void linkSubIssue(int parent, Issue child) {
        ownWrites.about(
                child.number(),
                () -> rest.write("POST", "/issues/" + parent + "/sub_issues", Map.of("sub_issue_id", child.id())));
    }

    public void closeIssue(int number, boolean completed) {
        var change = Map.of("state", "closed", "state_reason", completed ? "completed" : "not_planned");
        ownWrites.closed(number, write(number, "PATCH", "/issues/" + number, change));
    }

    /** The labels that the issue now wears. */
    public List<String> addLabel(int number, String label) {
        beforeLabelling.accept(label);
        if (labelOrders.ignores(number, label)) {
            // GitHub records nothing for a label that is already there, so it would stay the stranger's.
            removeLabel(number, label);
        }
        var worn = write(number, "POST", "/issues/" + number + "/labels", Map.of("labels", List.of(label)));
        return labelOrders.afterAdding(number, label, ownWrites.addedOrRemoved(number, label, Issue.labelNames(worn)));
    }

    /** The labels that the issue now wears. Empty when that one was gone already, which is success too. */
    public Optional<List<String>> removeLabel(int number, String label) {
        var worn = Rest.unlessGone(
                        () -> rest.write("DELETE", "/issues/" + number + "/labels/" + Rest.escape(label), Map.of()))
                .map(answer -> ownWrites.addedOrRemoved(number, label, Issue.labelNames(answer)));
        labelOrders.removed(number, label);
        return worn.map(names -> labelOrders.afterWriting(number, names));
    }

    /** The labels that our account has put on the issue, oldest first. */
    @Override
    public List<String> labelsWeApplied(int number) {
        return labelChanges(number).stream()
                .filter(change -> change.added() && wrote(change.by()))
                .map(LabelOrders.Change::label)
                .toList();
    }

    /** The open issues that this one is marked as blocked by: #7, or owner/name#7 in another repository. */
    @Override
    public List<String> openBlockers(int number) {
        return rest.list("/issues/" + number + "/dependencies/blocked_by", row -> row).stream()
                .filter(row -> Issue.of(row).open())
                .map(row -> {
                    var home = Json.text(row, "repository_url").replaceFirst(".*/repos/", "");
                    return (home.equalsIgnoreCase(repository.getFullName()) ? "" : home) + "#"
                            + Issue.of(row).number();
                })
                .toList();
    }

    /** The conversation on an issue or a pull request, oldest first. */
    public List<Comment> comments(int number) {
        var thread = ownWrites.thread(
                number,
                () -> rest.list("/issues/" + number + "/comments", Comment::of),
                id -> Rest.unlessGone(() -> rest.get("/issues/comments/" + id)).isPresent());
        return former.current(number, thread, account);
    }

    public Comment comment(int number, String body) {
        return ownWrites.creating(number, body, () -> writeComment("POST", "/issues/" + number + "/comments", body));
    }

    /** A former account's pinned comment is replaced by one of ours, so the result may have another id. */
    public Comment editComment(long id, String body) {
        var path = "/issues/comments/" + id;
        var moved = former.moving(id).map(number -> comment(number, body));
        moved.ifPresent(copy -> Rest.unlessRefused(() -> rest.write("DELETE", path, Map.of())));
        return moved.orElseGet(() -> ownWrites.aboutComment(id, () -> writeComment("PATCH", path, body)));
    }

    @Override
    public PullRequest pull(int number) {
        return merging.noted(followingOurPush(PullRequest.of(ownWrites.pull(
                number,
                () -> unchanged
                        .take(number)
                        .orElseGet(() -> rest.get("/pulls/" + number).json())))));
    }

    /** For a start that keeps watch: the next reading of this pull request may be the last one from before the start. */
    public void listedAtStart(Issue pull, String base) {
        unchanged.listed(pull, tipPath(base));
    }

    /** Every pull request, open or not, that was made from one of this repository's branches; newest first. */
    public List<PullRequest> pullsFrom(String branch) {
        var owner = rest.newOwner().orElseGet(repository::getOwnerName);
        var path = "/pulls?state=all&head=" + Rest.escape(owner + ":" + branch);
        return ownWrites.pullsFrom(branch, () -> rest.list(path, row -> row)).stream()
                .map(PullRequest::of)
                .filter(pull -> pull.branch().equals(branch))
                .map(this::followingOurPush)
                .toList();
    }

    /** The newest of those that has the commit, even under later ones and with its branch deleted. */
    @Override
    public Optional<PullRequest> pullCarrying(String branch, String commit) {
        return pullsFrom(branch).stream()
                .filter(pull -> pull.head().equals(commit)
                        || rest.list("/pulls/" + pull.number() + "/commits", json -> Json.text(json, "sha"))
                                .contains(commit))
                .findFirst();
    }

    /** The new pull request's number. */
    public int openPull(String title, String body, String branch, String base) {
        var fields = Map.of("title", title, "body", body, "head", branch, "base", base);
        var pull = ownWrites.creating(0, body, () -> rest.write("POST", "/pulls", fields));
        return ownWrites.openedPull(pull.required("number").asInt(), branch);
    }

    public void describePull(int number, String body) {
        ownWrites.described(number, write(number, "PATCH", "/pulls/" + number, Map.of("body", body)));
    }

    public void closePull(int number) {
        ownWrites.closed(number, write(number, "PATCH", "/pulls/" + number, Map.of("state", "closed")));
    }

    public List<Review> reviews(int number) {
        return ownWrites.about(number, () -> rest.list("/pulls/" + number + "/reviews", Review::of));
    }

    public List<Comment> inlineComments(int number) {
        return ownWrites.inlineComments(number, () -> rest.list("/pulls/" + number + "/comments", Comment::of));
    }

    public void replyInThread(int pull, long thread, String body) {
        var path = "/pulls/" + pull + "/comments/" + thread + "/replies";
        ownWrites.creating(pull, body, () -> rest.write("POST", path, Map.of("body", body)));
    }

    /** The same reaction again changes nothing. */
    public void react(Comment comment, String reaction) {
        rest.write("POST", Uploads.Page.comment(comment).path() + "/reactions", Map.of("content", reaction));
    }

    /** The changes to the first hundred files of a pull request. */
    public String diff(int pull) {
        var files = Rest.rows(rest.get(Rest.page("/pulls/" + pull + "/files", Rest.PAGE_SIZE, 1))
                .json());
        return Json.items(files)
                        .map(file -> "--- " + Json.text(file, "filename") + "\n"
                                + file.path("patch").asText("[binary, or too large to show]"))
                        .collect(joining("\n"))
                + (files.size() < Rest.PAGE_SIZE ? "" : "\n[any further files are left out]");
    }

    @Override
    public IssueHistory history() {
        return new IssueHistory(rest);
    }

    public Uploads uploads() {
        return new Uploads(rest, connector);
    }

    /** The commit at a branch's tip; empty when there is no such branch. */
    @Override
    public Optional<String> tip(String branch) {
        var path = tipPath(branch);
        return ownWrites.tip(
                branch,
                () -> Rest.unlessGone(() -> rest.get(path))
                        .map(answer ->
                                answer.json().required("object").required("sha").asText()));
    }

    /** Hears that git has moved a branch for us. An empty commit stands for no branch. */
    public void pushed(String branch, String from, String to) {
        ownWrites.pushed(branch, from, to);
    }

    /** GitHub moves a pull request's head some time after its branch. */
    private PullRequest followingOurPush(PullRequest pull) {
        return pull.open() && !pull.fork() && ownWrites.pushedOver(pull.branch(), pull.head())
                ? tip(pull.branch())
                        .filter(tip -> !tip.equals(pull.head()))
                        .map(pull::at)
                        .orElse(pull)
                : pull;
    }

    private static String tipPath(String branch) {
        return "/git/ref/heads/" + Rest.escape(branch).replace("%2F", "/");
    }

    private List<Issue> rows(Supplier<List<Issue>> listing) {
        return ownWrites.issues(listing).stream().map(labelOrders::listed).toList();
    }

    private JsonNode write(int number, String method, String path, Map<String, ?> body) {
        return ownWrites.about(number, () -> rest.write(method, path, body));
    }

    private List<LabelOrders.Change> labelChanges(int number) {
        return ownWrites
                .about(number, () -> rest.list("/issues/" + number + "/events", LabelOrders.Change::of))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private Comment writeComment(String method, String path, String body) {
        var written = rest.write(method, path, Map.of("body", body));
        return ownWrites.commented(Comment.issueNumber(written), Comment.of(written));
    }

    private <T> T call(Disk.Work<T> request) {
        return rest.checkingAccess(() -> Connector.reading(request));
    }
}
