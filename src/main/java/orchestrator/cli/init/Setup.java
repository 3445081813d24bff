package orchestrator.cli.init;

import java.nio.file.Files;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.Setting;
import orchestrator.config.StoredToken;
import orchestrator.config.Target;
import orchestrator.config.Targets;
import orchestrator.git.Access;
import orchestrator.git.Clone;
import orchestrator.git.GitServer;
import orchestrator.git.TargetCheck;
import orchestrator.github.GitHubServer;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Takes one repository from nothing to served. Each step is skipped when it is done, so a second run carries on. */
public record Setup(Order order, SettingsFiles files, Dialog dialog, Clock clock) {
    private static final Pattern NAMED = Pattern.compile(
            "(?i)(?:https?://[^/]+/|(?:ssh://)?git@[^/:]+[:/]|github\\.com/)?([^/]+/[^/]+?)(?:\\.git)?/?");

    private static final int LONGEST_LOGIN = 39;

    /** How the person asked to sign in. */
    public enum SignIn {
        APP,
        TOKEN,
        /** As the repository already does, and a new one as an App. */
        UNSAID
    }

    /** The command line. A text that was not given is empty. */
    public record Order(String slug, SignIn signIn, String allowed, String clonePath) {}

    /** The owner/name in what a person typed or pasted. */
    public static Optional<String> slugIn(String typed) {
        return Optional.of(NAMED.matcher(Text.trim(typed)))
                .filter(Matcher::matches)
                .map(named -> named.group(1))
                .filter(Targets::isSlug);
    }

    public void run() {
        files.checkWritable();
        var server = new GitHubServer(files.host(), clock);
        var owner = order.slug.substring(0, order.slug.indexOf('/'));
        var ownerKind = server.kindOf(owner);
        if (files.others().isEmpty()) {
            files.keep(Setting.GITHUB_API_URL);
            files.keep(Setting.GITHUB_SERVER_URL);
        }
        if (order.signIn == SignIn.TOKEN) {
            new TokenSetup(server, files, dialog).run();
        }
        trust(owner, ownerKind);
        boolean keepsItsToken =
                files.served().isPresent() && server.appOf(files.settings()).isEmpty();
        if (order.signIn == SignIn.APP || (order.signIn == SignIn.UNSAID && !keepsItsToken)) {
            new AppSetup(server, files, dialog, owner, ownerKind).run();
        }
        serve(server);
        new AgentSetup(files, dialog).run();
    }

    private void trust(String owner, GitHubServer.AccountKind ownerKind) {
        var setting = Setting.ALLOWED_ISSUE_AUTHORS;
        if (order.allowed.isEmpty() && !files.settings().get(setting).isEmpty()) {
            if (files.others().isEmpty()) {
                files.keep(setting);
            }
            return;
        }
        var typed = !order.allowed.isEmpty()
                ? order.allowed
                : ownerKind == GitHubServer.AccountKind.USER
                        ? owner
                        : dialog.ask("Whose issues and comments may it act on? Type GitHub logins, yours first:")
                                .orElse("");
        var logins = logins(typed);
        // A token that was piped in, and was not needed, must not be written down as a login.
        if (logins.isEmpty() || logins.stream().anyMatch(login -> login.length() > LONGEST_LOGIN)) {
            throw new BadSettings(List.of("Name the people to trust by their GitHub logins, as in --allow alice,bob"));
        }
        if (!logins.equals(files.settings().get(setting))) {
            files.set(setting, String.join(",", logins));
        }
    }

    private static List<String> logins(String typed) {
        try {
            return Setting.ALLOWED_ISSUE_AUTHORS.kind().parser().apply(typed.replaceAll("\\s+", ","));
        } catch (IllegalArgumentException notLogins) {
            return List.of();
        }
    }

    private void serve(GitHubServer server) {
        var host = files.host();
        var served = files.served();
        var target = served.orElseGet(() -> target(host, ""));
        var token = server.tokenFor(target);
        if (served.isEmpty()) {
            var github = server.repository(target.withToken(token), PinnedCodec::isPinned);
            target = target(host, github.defaultBranch());
        }
        if (!Files.exists(target.root())
                || (Files.isDirectory(target.root()) && Disk.list(target.root()).isEmpty())) {
            dialog.say("Cloning into " + target.root());
            new GitServer(target.withToken(token)).makeClone(Configuration.read(host, new ArrayList<>()));
        } else if (served.isEmpty()) {
            checkClone(target, host);
        }
        if (served.isEmpty()) {
            files.serve(target);
        } else {
            dialog.say("%s is in REPOS already, with its clone in %s".formatted(target.slug(), target.root()));
        }
    }

    private Target target(Host host, String base) {
        var root = host.path(
                order.clonePath.isEmpty() ? "~/.local/share/chipping-orchestrator/" + order.slug : order.clonePath);
        return new Target(order.slug, root, base, "origin", 1, files.settings(), StoredToken.of(host, order.slug));
    }

    private static void checkClone(Target target, Host host) {
        var scratch = Disk.unchecked(() -> Files.createTempDirectory("orchestrator-init-"));
        try {
            var configuration = Configuration.read(host, new ArrayList<>()).withWorktreesIn(scratch);
            if (TargetCheck.problem(target, configuration).isPresent()
                    || !new Access(new Clone(target, configuration), target).isItsClone()) {
                throw new BadSettings(
                        List.of("%s is there already, and is no clone of %s. Name another place with --clone"
                                .formatted(target.root(), target.slug())));
            }
        } finally {
            Disk.delete(scratch);
        }
    }
}
