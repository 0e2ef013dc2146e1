package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class DemoTest {
    private record Outcome(int exitCode, String out, String err) {}

    @TempDir
    Path directory;

    @Test
    void replaysFlightsTwiceOnOneClusterWithTheSameFigures() throws IOException {
        Path flights = Files.writeString(directory.resolve("flights.json"), """
                [{"date": "2001/03/31 00:00", "delay": 7, "origin": "OAK", "destination": "BOS"},
                 {"date": "2001/01/01 23:59", "delay": 10, "origin": "DAL", "destination": "BOS"},
                 {"date": "2001/01/02 00:00", "delay": -4, "origin": "DAL", "destination": "BOS"},
                 {"date": "2001/01/02 12:00", "delay": 0, "origin": "HOU", "destination": "BOS"},
                 {"date": "2001/01/02 23:59", "delay": 1, "origin": "DAL", "destination": "BOS"}]
                """);
        Path airports = Files.writeString(directory.resolve("airports.csv"), """
                iata,name,state
                BOS,Logan,MA
                DAL,Love Field,TX
                HOU,Hobby,TX
                OAK,Oakland,CA
                """);

        try (var broker = LocalBroker.start()) {
            for (int run = 0; run < 2; run++) {
                Outcome outcome = demo(
                        "flights",
                        flights.toString(),
                        airports.toString(),
                        "--bootstrap-servers=" + broker.bootstrapServers());

                assertThat(outcome.err()).isEmpty();
                assertThat(outcome.exitCode()).isZero();
                assertThat(outcome.out()).isEqualToNormalizingNewlines("""
                        Replaying flights through Kafka at %s.

                        Flights: 5
                        Origins: 3
                        Total delay: 14 minutes
                        Origin-and-day windows: 4, with 5 flights
                        Largest origin-and-day window: 2 flights (DAL on 2001-01-02)

                        Busiest airports:
                          DAL      3 flights       7 minutes of delay  Love Field
                          HOU      1 flights       0 minutes of delay  Hobby
                          OAK      1 flights       7 minutes of delay  Oakland

                        Origin states: 2
                        State-and-day windows: 3, with 5 flights

                        Busiest states:
                          TX       4 flights
                          CA       1 flights
                        """.formatted(broker.bootstrapServers()));
            }
        }
    }

    @Test
    void takesOrdersAgainstTheMockService() {
        Outcome outcome = demo("orders");

        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.exitCode()).isZero();
        assertThat(outcome.out())
                .containsOnlyOnce("order-1  invoiced $9.00")
                .containsSubsequence("order-1  invoiced $9.00", "order-1  paid $9.00", "order-1  expired")
                .containsSubsequence("order-2  invoiced $3.10", "order-2  overdue", "order-2  expired")
                .contains("4 orders were each sent twice. The price service got 5 requests");
    }

    @Test
    void aBadFileGivesOneLineAndAFailingExitCode() {
        String missing = directory.resolve("missing.csv").toString();

        Outcome outcome = demo("flights", missing, missing);

        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).startsWith(missing + ": cannot be read").hasLineCount(1);
    }

    @Test
    void anAddressWithoutAPortGivesOneLine() {
        Outcome outcome = demo("--bootstrap-servers=no-port");

        assertThat(outcome.exitCode()).isEqualTo(1);
        assertThat(outcome.err()).startsWith("Cannot reach Kafka at 'no-port'").hasLineCount(1);
    }

    @Test
    void refusesAConsolePortThatIsNone() {
        Outcome outcome = demo("--console-port=70000");

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).startsWith("--console-port must be from 0 to 65535");
    }

    @Test
    void refusesAShopThatNeverOpens() {
        Outcome outcome = demo("--seconds=0");

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).startsWith("--seconds must be at least 1");
    }

    private static Outcome demo(String... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = new Demo()
                .commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Outcome(exitCode, out.toString(), err.toString());
    }
}
