package orchestrator.sandbox;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Confinement;
import orchestrator.config.ListedHost;
import orchestrator.text.Disk;

/**
 * Decides where a sandbox may connect. It judges the addresses that a name has, and those very addresses are then used.
 *
 * @param resolver gives no address for a name that it does not know
 * @param ofThisHost a service that listens on all addresses is also on the public ones
 */
record AddressRules(
        Confinement.Reach reach,
        List<ListedHost> listed,
        Function<String, List<InetAddress>> resolver,
        Predicate<InetAddress> ofThisHost) {
    /** The single address is where Azure's machines ask for their secrets. */
    private static final List<Range> NOT_PUBLIC = Stream.of(
                    "0.0.0.0/8",
                    "10.0.0.0/8",
                    "100.64.0.0/10",
                    "127.0.0.0/8",
                    "168.63.129.16/32",
                    "169.254.0.0/16",
                    "172.16.0.0/12",
                    "192.0.0.0/24",
                    "192.168.0.0/16",
                    "198.18.0.0/15",
                    "224.0.0.0/3")
            .map(Range::of)
            .toList();

    private static final Range GLOBAL = Range.of("2000::/3");
    private static final Range TEREDO = Range.of("2001::/32");
    private static final Range SIX_TO_FOUR = Range.of("2002::/16");
    private static final Range NAT64 = Range.of("64:ff9b::/96");

    /** A name that could be on the internet. A proxy might read anything else as an address, or as one of its own. */
    private static final Pattern PUBLIC_NAME =
            Pattern.compile(".+\\.(?!(internal|local|localhost|localdomain|lan|home|corp|arpa)$)[a-z][a-z\\d-]+");

    sealed interface Verdict {
        /** The addresses are asked for only when no upstream proxy finds the host for us. */
        record Allowed(Supplier<List<InetAddress>> addresses) implements Verdict {}

        record Refused(String why) implements Verdict {}
    }

    private record Range(BigInteger prefix, int bytes, int freeBits) {
        static Range of(String written) {
            var parts = written.split("/", 2);
            var address = Disk.unchecked(() -> InetAddress.getByName(parts[0])).getAddress();
            int free = 8 * address.length - Integer.parseInt(parts[1]);
            return new Range(new BigInteger(1, address).shiftRight(free), address.length, free);
        }

        boolean holds(byte[] address) {
            return address.length == bytes
                    && new BigInteger(1, address).shiftRight(freeBits).equals(prefix);
        }
    }

    static AddressRules of(Confinement.Reach reach, List<ListedHost> listed) {
        return new AddressRules(
                reach,
                listed,
                AddressRules::resolve,
                address -> Disk.unchecked(() -> NetworkInterface.getByInetAddress(address) != null));
    }

    Verdict judge(ListedHost wanted) {
        if (lists(wanted)) {
            return new Verdict.Allowed(() -> resolver.apply(wanted.host()));
        }
        // Before any lookup, since the name itself can carry data out.
        if (reach == Confinement.Reach.LISTED) {
            return new Verdict.Refused("SANDBOX_NETWORK is listed");
        }
        var found = resolver.apply(wanted.host());
        var allowed = found.stream()
                .filter(address -> lists(new ListedHost(address.getHostAddress(), wanted.port()))
                        || (isPublic(address.getAddress()) && !ofThisHost.test(address)))
                .toList();
        return (found.isEmpty() ? PUBLIC_NAME.matcher(wanted.host()).matches() : !allowed.isEmpty())
                ? new Verdict.Allowed(() -> allowed)
                : new Verdict.Refused("it is not on the public internet");
    }

    private boolean lists(ListedHost wanted) {
        return listed.stream().anyMatch(entry -> entry.covers(wanted));
    }

    private static boolean isPublic(byte[] address) {
        if (address.length == 4) {
            return NOT_PUBLIC.stream().noneMatch(range -> range.holds(address));
        }
        if (NAT64.holds(address)) {
            return isPublic(Arrays.copyOfRange(address, 12, 16));
        }
        if (SIX_TO_FOUR.holds(address)) {
            return isPublic(Arrays.copyOfRange(address, 2, 6));
        }
        return GLOBAL.holds(address) && !TEREDO.holds(address);
    }

    private static List<InetAddress> resolve(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }
}
