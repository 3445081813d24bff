package orchestrator.dashboard.data;

import java.util.Arrays;

/** A set of hashes at some ten bytes each. Past two million it starts again, which only lets an old duplicate in. */
final class LongSet {
    private static final int MAX_SLOTS = 1 << 22;

    private long[] slots = new long[1 << 10];
    private int size;

    /** Whether it was new. */
    boolean add(long hash) {
        if (size > slots.length / 2) {
            var old = slots;
            slots = new long[Math.min(MAX_SLOTS, 2 * old.length)];
            size = 0;
            if (old.length < MAX_SLOTS) {
                Arrays.stream(old).filter(known -> known != 0).forEach(this::add);
            }
        }
        long key = hash == 0 ? 1 : hash;
        int slot = Long.hashCode(key) & (slots.length - 1);
        while (slots[slot] != 0) {
            if (slots[slot] == key) {
                return false;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = key;
        size++;
        return true;
    }
}
