package orchestrator.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.strings;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.config.Confinement;
import orchestrator.config.ListedHost;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules as a function: nothing here is looked up or connected to. */
class AddressRulesTest {
    private static final List<ListedHost> LISTED = Stream.of(
                    "Mirror.Corp", "*.build.corp:443", "10.1.1.1:5432", "127.0.0.1:8080")
            .map(text -> ListedHost.parse(text).orElseThrow())
            .toList();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.example.com:443   | 93.184.216.34 2606:4700::1 64:ff9b::808:808 172.32.0.1 100.128.0.1 | 5
            a.example.com:443   | 127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.31.255.255 192.168.1.1    | refused
            a.example.com:80    | 169.254.169.254 168.63.129.16 100.100.100.200 192.0.0.192          | refused
            a.example.com:80    | 224.0.0.1 255.255.255.255 198.18.0.1                               | refused
            a.example.com:80    | ::1 :: fe80::1 fd00:ec2::254 ff02::1 ::ffff:10.0.0.1 ::127.0.0.1   | refused
            a.example.com:80    | 64:ff9b::a00:1 2002:7f00:1::1 2001:0:1::1                          | refused
            own.example.com:80  | 198.51.100.7                                                       | refused
            mixed.example.com:1 | 10.0.0.1 93.184.216.34                                             | 1
            mirror.corp.:8081   | 10.0.0.1                                                           | 1
            a.b.build.corp:443  | 10.0.0.1                                                           | 1
            a.build.corp:22     | 10.0.0.1                                                           | refused
            evilbuild.corp:443  | 10.0.0.1                                                           | refused
            db.corp:5432        | 10.1.1.1                                                           | 1
            db.corp:5433        | 10.1.1.1                                                           | refused
            127.0.0.1:8081      | 127.0.0.1                                                          | refused
            far.example.com:443 | ''                                                                 | 0
            intranet:80         | ''                                                                 | refused
            a.b.internal:80     | ''                                                                 | refused
            0x7f.0x1:80         | ''                                                                 | refused
            """)
    void aHostIsJudgedByItsAddresses(String wanted, String addresses, String usable) {
        var found = Arrays.stream(addresses.split(" "))
                .filter(text -> !text.isEmpty())
                .map(literal -> Disk.unchecked(() -> InetAddress.getByName(literal)))
                .toList();
        var rules = new AddressRules(
                Confinement.Reach.PUBLIC,
                LISTED,
                name -> found,
                own -> own.getHostAddress().equals("198.51.100.7"));

        var verdict = rules.judge(ListedHost.parse(wanted).orElseThrow());

        assertThat(
                        verdict instanceof AddressRules.Verdict.Allowed allowed
                                ? Integer.toString(allowed.addresses().get().size())
                                : "refused")
                .isEqualTo(usable);
    }

    @Test
    void whenOnlyListedHostsAreAllowedNoOtherNameIsEvenLookedUp() {
        var asked = new ArrayList<String>();
        var rules = new AddressRules(
                Confinement.Reach.LISTED,
                LISTED,
                name -> {
                    asked.add(name);
                    return List.of();
                },
                own -> false);

        assertThat(rules.judge(new ListedHost("data.example.com", 443)))
                .isInstanceOf(AddressRules.Verdict.Refused.class);
        assertThat(rules.judge(new ListedHost("mirror.corp", 443))).isInstanceOf(AddressRules.Verdict.Allowed.class);
        assertThat(asked).isEmpty();
    }

    @Test
    void whateverARequestNamesIsReadBackTheSameAndIsSafeToPrint() {
        qt().withFixedSeed(1)
                .withExamples(2000)
                .forAll(
                        strings().betweenCodePoints(' ', 'z').ofLengthBetween(0, 4),
                        integers().between(0, 70_000))
                .checkAssert((host, port) -> Stream.of("CONNECT %s:%d HTTP/1.1", "GET http://%s:%d/ HTTP/1.1")
                        .flatMap(line -> HttpHead.parse(line.formatted(host, port)).destination().stream())
                        .forEach(wanted -> {
                            assertThat(wanted.toString()).matches("[a-z\\d_.:\\[\\]-]+");
                            assertThat(ListedHost.parse(wanted.toString())).contains(wanted);
                        }));
    }
}
