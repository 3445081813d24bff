package orchestrator.analytics;

import java.util.Locale;

/** Amounts of money. */
public final class Dollars {
    private Dollars() {}

    public static String shown(double amount) {
        return String.format(Locale.ROOT, "$%.2f", amount);
    }

    /** Sums of fractions of a cent are not exact. */
    public static boolean reach(double spent, double cap) {
        return spent >= cap - 1e-9;
    }

    public static double rounded(double amount) {
        return Math.round(amount * 1e9) / 1e9;
    }
}
