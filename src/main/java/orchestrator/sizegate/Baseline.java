package orchestrator.sizegate;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import orchestrator.text.Digest;

/** What people had written when the candidate was frozen, or when they were last answered. */
public record Baseline(String titleBodyHash, String commentHash, Long commentWatermarkId, boolean baselineBounded) {
    public Baseline {
        commentWatermarkId = requireNonNullElse(commentWatermarkId, 0L);
    }

    public static Baseline of(String title, String body, List<String> comments, long watermark) {
        return new Baseline(
                Digest.sha256(title, body), Digest.sha256(comments.toArray(String[]::new)), watermark, true);
    }
}
