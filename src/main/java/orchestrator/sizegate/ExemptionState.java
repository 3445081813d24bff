package orchestrator.sizegate;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The one commit that may skip the count.
 *
 * @param authorization the operator's word. Older versions of the original exempted a commit without one
 * @param rewrite the last rewrite that the exemption followed
 * @param unreportedProof how that rewrite was proved to be published, until its event has been emitted
 */
public record ExemptionState(
        Optional<String> commit,
        Optional<Authorization> authorization,
        Optional<ExemptRewrite> rewrite,
        Optional<String> unreportedProof) {
    private static final Key<String> COMMIT = Key.commit("late_exempt_sha");
    private static final Key<Contribution> CONTRIBUTION = Key.group("late_exempt_", Contribution.class);
    private static final Key<Authorization> AUTHORIZATION = Key.group("late_override_", Authorization.class);
    private static final Key<ExemptRewrite> REWRITE = Key.group("late_rewrite_", ExemptRewrite.class);
    private static final Key<String> PROOF =
            Key.of("late_rewrite_proof", String.class).removable();

    public static ExemptionState of(HasState holder) {
        var state = holder.state();
        return new ExemptionState(state.get(COMMIT), state.get(AUTHORIZATION), state.get(REWRITE), state.get(PROOF));
    }

    public boolean names(String candidate) {
        return commit.equals(Optional.of(candidate));
    }

    public static Change granted(Authorization terms) {
        return Change.all(
                AUTHORIZATION.set(terms),
                COMMIT.set(terms.candidateSha()),
                CONTRIBUTION.set(new Contribution(
                        terms.baseSha(), terms.candidateSha(), terms.fingerprint(), terms.fingerprintFormat())));
    }

    static Change unauthorized() {
        return AUTHORIZATION.clear();
    }

    static Change followed(ExemptRewrite rewrite) {
        return REWRITE.set(rewrite).and(PROOF.set("pushed"));
    }

    static Change reported() {
        return PROOF.clear();
    }
}
