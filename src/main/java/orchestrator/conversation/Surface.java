package orchestrator.conversation;

/** The four places where people write about an issue. */
public enum Surface {
    ISSUE,
    PULL,
    INLINE,
    REVIEW
}
