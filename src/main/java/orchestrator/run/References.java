package orchestrator.run;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.IssueText;
import orchestrator.conversation.Pointers;
import orchestrator.conversation.Quoted;
import orchestrator.conversation.Surface;
import orchestrator.engine.Branch;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.github.Uploads;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Text;

/** What the people in a prompt point at: other issues and pull requests, and images. An agent can't ask GitHub for them. */
record References(Pass pass, View view) {
    private static final int MAX_MENTIONS = 10;
    private static final int MAX_NAMED = 30;
    private static final int MAX_TEXT = 10_000;
    private static final int MAX_DIFF = 20_000;

    /** A text whose pointers are followed. */
    private record Source(String text, Uploads.Page page) {}

    /** What is told of one mention, and the texts whose images come with it. */
    private record Entry(String text, List<Source> sources) {}

    /** The prompt with the references after its issue, or at its end where it shows only comments. */
    String addedTo(String prompt, Quoted quoted) {
        var sources = new ArrayList<>(
                sources(quoted).filter(source -> shows(prompt, source)).toList());
        var mentions = sources.stream()
                .flatMap(source -> pointers(source).mentions().stream())
                .filter(mention -> !(here(mention)
                        && (mention.number() == view.number() || Branch.of(view).hasPull(mention.number()))))
                .distinct()
                .toList();
        var entries = Threads.map(mentions.stream().limit(MAX_MENTIONS).toList(), this::entry);
        entries.forEach(entry -> sources.addAll(entry.sources));
        var files = new LinkedHashMap<String, Uploads.Page>();
        sources.forEach(source -> pointers(source).files().forEach(file -> files.putIfAbsent(file, source.page)));

        var prompts = new Prompts(view);
        var issues = Text.paragraphs(entries.stream().map(Entry::text).collect(joining("\n\n")), leftOut(mentions));
        var added = Text.paragraphs(
                mentions.isEmpty() ? "" : prompts.render("parts/mentions", Map.of("list", issues)),
                files.isEmpty() ? "" : prompts.render("parts/images", Map.of("list", new Images(pass).fetched(files))));
        var issue = prompts.issue();
        int at = prompt.contains(issue) ? prompt.indexOf(issue) + issue.length() : prompt.length();
        return Text.paragraphs(prompt.substring(0, at), added) + prompt.substring(at);
    }

    /** The newest comments come first, since they are what the run is for. */
    private Stream<Source> sources(Quoted quoted) {
        var conversation = new Conversation(view);
        boolean onPull = quoted.upTo().keySet().stream().anyMatch(surface -> surface != Surface.ISSUE)
                || (view.wears(Label.FIXING) && conversation.hasPull());
        var comments = (onPull ? Stream.of(Surface.values()) : Stream.of(Surface.ISSUE))
                .flatMap(surface -> conversation.items(surface, comment -> true))
                .filter(item -> !item.finding())
                .sorted(Comparator.comparing((Input.Item item) -> item.comment().createdAt())
                        .reversed())
                .map(item -> new Source(
                        item.comment().body(),
                        item.surface() == Surface.REVIEW
                                ? Uploads.Page.review(view.pull().number(), item.comment())
                                : Uploads.Page.comment(item.comment())));
        var text = new IssueText(view);
        var page = Uploads.Page.issue(view.number());
        return Stream.concat(Stream.of(new Source(text.title(), page), new Source(text.body(), page)), comments);
    }

    /** Line by line, since a prompt may quote it. */
    private static boolean shows(String prompt, Source source) {
        return Markers.without(source.text)
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .limit(5)
                .allMatch(prompt::contains);
    }

    private Entry entry(Pointers.Mention mention) {
        if (!here(mention)) {
            // The token may read a private repository whose words must not end up in this one.
            return unavailable(mention, "Withheld: it is in another repository.");
        }
        try {
            return pass.github()
                    .issue(mention.number())
                    .map(issue -> new Conversation(view).trustsOrIsUs(issue.author())
                            ? shown(issue)
                            : unavailable(mention, "Withheld: its author is not on the team."))
                    .orElseGet(() -> unavailable(mention, "There is no such issue or pull request."));
        } catch (Refused | Unavailable e) {
            return unavailable(mention, "It could not be read: " + e.getMessage());
        }
    }

    private Entry shown(Issue issue) {
        var conversation = new Conversation(view);
        var comments = (issue.comments() == 0
                        ? List.<Comment>of()
                        : pass.github().comments(issue.number()))
                .stream()
                        .filter(comment -> !Markers.unquotedIn(comment.body(), Markers.COMMENT)
                                && !PinnedCodec.isPinned(comment.body()))
                        .collect(Collectors.partitioningBy(comment -> conversation.trusts(comment.author())));
        var trusted = comments.getOrDefault(true, List.of());
        var text = Text.paragraphs(
                "### #%d, %s %s by @%s: %s"
                        .formatted(
                                issue.number(),
                                issue.open() ? "an open" : "a closed",
                                issue.pullRequest() ? "pull request" : "issue",
                                issue.author().login(),
                                issue.title()),
                Text.blockquote(Text.cut(Markers.stripped(issue.body()), MAX_TEXT)),
                Text.blockquote(Text.cut(trusted.stream().map(Input::said).collect(joining("\n\n")), MAX_TEXT)),
                Conversation.withheld(comments.getOrDefault(false, List.of()).size()),
                issue.pullRequest() ? diff(issue.number()) : "");
        return new Entry(
                text,
                Stream.concat(
                                Stream.of(new Source(issue.body(), Uploads.Page.issue(issue.number()))),
                                trusted.stream()
                                        .map(comment -> new Source(comment.body(), Uploads.Page.comment(comment))))
                        .toList());
    }

    private String diff(int pull) {
        try {
            return "Its diff (its reviews are not shown):\n\n"
                    + Text.codeBlock(Text.cut(pass.github().diff(pull), MAX_DIFF));
        } catch (Refused | Unavailable e) {
            return "Its diff could not be read, and its reviews are not shown.";
        }
    }

    private String leftOut(List<Pointers.Mention> mentions) {
        int more = mentions.size() - MAX_MENTIONS;
        return more <= 0
                ? ""
                : "Only the first %d are shown. Left out are %d more, such as %s."
                        .formatted(
                                MAX_MENTIONS,
                                more,
                                mentions.stream()
                                        .skip(MAX_MENTIONS)
                                        .limit(MAX_NAMED)
                                        .map(this::name)
                                        .collect(joining(", ")));
    }

    private Entry unavailable(Pointers.Mention mention, String why) {
        return new Entry("### " + name(mention) + "\n\n" + why, List.of());
    }

    private String name(Pointers.Mention mention) {
        return (here(mention) ? "" : mention.repository()) + "#" + mention.number();
    }

    private boolean here(Pointers.Mention mention) {
        return mention.repository().equalsIgnoreCase(view.target().slug());
    }

    private Pointers pointers(Source source) {
        return Pointers.in(
                source.text,
                view.setting(Setting.GITHUB_SERVER_URL),
                view.target().slug());
    }
}
