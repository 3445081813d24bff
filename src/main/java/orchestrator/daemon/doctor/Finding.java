package orchestrator.daemon.doctor;

import java.io.UncheckedIOException;
import java.util.function.Supplier;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;

/** The result of one check. Where something is wrong, the text ends with how to mend it. */
public record Finding(Grade grade, String subject, String text) {
    public enum Grade {
        OK,
        WARN,
        FAIL
    }

    static Finding ok(String subject, String text) {
        return new Finding(Grade.OK, subject, text);
    }

    static Finding warn(String subject, String fault, String fix) {
        return new Finding(Grade.WARN, subject, fault + ". Fix: " + fix);
    }

    static Finding fail(String subject, String fault, String fix) {
        return new Finding(Grade.FAIL, subject, fault + ". Fix: " + fix);
    }

    /** What the check finds, or a failure with this fix when it throws. */
    static Finding of(String subject, String fix, Supplier<Finding> check) {
        try {
            return check.get();
        } catch (Unavailable | Refused | UncheckedIOException e) {
            return fail(subject, String.valueOf(e.getMessage()), fix);
        }
    }

    public String line() {
        return "%-4s  %s: %s".formatted(grade == Grade.OK ? "ok" : grade.name(), subject, text);
    }
}
