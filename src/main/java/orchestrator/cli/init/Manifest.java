package orchestrator.cli.init;

import static j2html.TagCreator.button;
import static j2html.TagCreator.form;
import static j2html.TagCreator.input;

import j2html.tags.DomContent;
import java.net.URI;
import orchestrator.github.GitHubApp;
import orchestrator.github.GitHubServer;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The App that is to be made, as the form that a person's browser posts to GitHub. */
record Manifest(URI server, String owner, GitHubServer.AccountKind ownerKind) {
    /** GitHub allows 34 characters, and lets the person change a name that is taken. */
    private static final int MAX_OWNER_IN_NAME = 21;

    /** It has no webhook: GitHub refuses hook_attributes without a public URL, even when it is not active. */
    DomContent asForm(URI redirect, String state) {
        var json = Json.object()
                .put("name", Text.head(owner, MAX_OWNER_IN_NAME) + "-orchestrator")
                .put("url", server + "/" + owner)
                .put("redirect_url", redirect.toString())
                .put("public", false)
                .set("default_permissions", Json.tree(GitHubApp.PERMISSIONS));
        var form = form(input().withType("hidden").withName("manifest").withValue(json.toString()))
                .withMethod("post");
        var page = "/settings/apps/new?state=" + state;
        if (ownerKind != GitHubServer.AccountKind.USER) {
            form.with(button("Create the App for the organization " + owner)
                    .attr("formaction", server + "/organizations/" + owner + page));
        }
        if (ownerKind != GitHubServer.AccountKind.ORGANIZATION) {
            form.with(button("Create the App for your own account").attr("formaction", server + page));
        }
        return form;
    }
}
