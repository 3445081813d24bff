package orchestrator.cli;

import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import orchestrator.cli.init.Dialog;
import orchestrator.cli.init.SettingsFiles;
import orchestrator.cli.init.Setup;
import orchestrator.config.BadSettings;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.text.Text;
import picocli.CommandLine;

@CommandLine.Command(
        name = "init",
        description = {
            "Set up a repository: make and install a GitHub App, clone, write the settings, and run doctor.",
            "It overwrites nothing, and can be run again: to carry on, or for another repository."
        })
final class InitCommand implements Callable<Integer> {
    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec command;

    @CommandLine.Parameters(paramLabel = "OWNER/NAME", description = "The repository, or its URL.")
    String repository = "";

    @CommandLine.Option(
            names = "--token",
            description = "Sign in with a token instead: GITHUB_TOKEN, a saved one, or one that you paste or pipe in.")
    boolean token;

    @CommandLine.Option(
            names = "--app",
            description = "Move a repository that is served with a token to an App, with its live issues.")
    boolean app;

    @CommandLine.Option(
            names = "--allow",
            paramLabel = "LOGINS",
            description = "Whose issues and comments are trusted. The default is the owner, if that is a person.")
    String allow = "";

    @CommandLine.Option(
            names = "--clone",
            paramLabel = "PATH",
            description = "Where the daemon's own clone is, or is to be made.")
    String clonePath = "";

    InputStream input = System.in;

    private final Invocation invocation;

    InitCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        var slug = Setup.slugIn(repository)
                .orElseThrow(() -> new CommandLine.ParameterException(
                        command.commandLine(), "Name the repository as OWNER/NAME, or give its URL"));
        if (token && app) {
            throw new CommandLine.ParameterException(command.commandLine(), "Give only one of --token and --app");
        }
        var signIn = token ? Setup.SignIn.TOKEN : app ? Setup.SignIn.APP : Setup.SignIn.UNSAID;
        var terminal = new Terminal(command, text -> text);
        try {
            new Setup(
                            new Setup.Order(slug, signIn, Text.trim(allow), Text.trim(clonePath)),
                            new SettingsFiles(slug, invocation.environment(), invocation.checkout(), terminal::line),
                            new Dialog(input, terminal::line),
                            invocation.clock())
                    .run();
        } catch (Unavailable | Refused | UncheckedIOException e) {
            throw new BadSettings(List.of(String.valueOf(e.getMessage()), "Run init again to carry on from here."));
        }
        terminal.line("");
        new DoctorCommand(invocation).examine(command);
        terminal.line("Start it with %s, then open an issue."
                .formatted(invocation.checkout().isPresent() ? "./run.sh" : "the same command without arguments"));
        return 0;
    }
}
