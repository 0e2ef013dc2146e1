package io.millrace.console.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Samples.Mark;
import io.millrace.console.page.Stack.Part;
import io.millrace.node.Hold;
import io.millrace.spi.Counter;
import io.millrace.spi.NodeHold;
import io.millrace.spi.TaskStatus.Role;
import io.millrace.task.FrequentKey;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeedTest {
    private final Fixture app = new Fixture();
    private boolean lagging = true;

    /** The calls below a node, the outermost first. */
    @ParameterizedTest
    @CsvSource({
        "ENGINE, io.millrace.operator.Fold.accept java.util.HashMap.get",
        "CODE, io.millrace.operator.Fold.accept shop.App.lambda org.apache.kafka.clients.producer.KafkaProducer.send",
        "CODE, io.millrace.operator.Fold.accept shop.App.lambda shop.Json.serialize",
        "CODE, io.millrace.operator.Fold.accept io.millrace.state.RowIterator.visitWhile shop.App.joiner",
        "STORES, io.millrace.node.UserProcessors.accept shop.App.process io.millrace.state.typed.Store.get org.rocksdb.RocksDB.get",
        "SERDES, io.millrace.node.UserProcessors.accept shop.App.process io.millrace.state.StoreCodec.value shop.Json.deserialize shop.Parser.next",
        "KAFKA, io.millrace.task.SinkWriter.accept io.millrace.kafka.KafkaWriter.send net.jpountz.Lz4.compress"
    })
    void aStackIsPutDownToWhoeverTookOverLast(Part part, String calls) {
        List<String> inward = List.of(("io.millrace.task.Node.accept " + calls).split(" ", -1));
        StackTraceElement[] frames = Stream.iterate(inward.size() - 1, i -> i >= 0, i -> i - 1)
                .map(inward::get)
                .map(call -> new StackTraceElement(
                        call.replaceFirst("\\.\\w+$", ""), call.replaceFirst(".*\\.", ""), "App.java", 7))
                .toArray(StackTraceElement[]::new);

        assertThat(Stack.of(frames))
                .isEqualTo(
                        new Stack(inward.get(1).replace(".accept", ""), part, part == Part.CODE ? "App.java:7" : ""));
    }

    @Test
    void aStackOfAnotherOperatorDoesNotCountForTheMarkedNode() {
        Mark filter = new Mark("filter", "Filter");
        Mark count = new Mark("count", "Fold");
        Samples samples = new Samples();
        for (; samples.rounds < 40; samples.rounds++) {
            samples.add(samples.rounds < 10 ? filter : count);
            samples.add(filter, new Stack("Fold", Part.STORES, ""));
            samples.add(count, new Stack("Filter", Part.CODE, ""));
        }

        assertThat(samples.usages())
                .containsExactly(
                        new Usage("count", 0.75, Map.of(Part.STORES, 0.75), ""),
                        new Usage("filter", 0.25, Map.of(Part.CODE, 0.25), ""));
    }

    private List<Kind> kinds() {
        return Speed.of(new Group(Fixture.TOPOLOGY, List.of(Group.Instance.of("a:1", app.reportAfter(5)))), lagging)
                .findings()
                .stream()
                .map(Finding::kind)
                .toList();
    }

    private void spend(double inCount, Part outside) {
        app.profile = new Profile(
                List.of(
                        new Usage("count", inCount, Map.of(Part.STORES, inCount), ""),
                        new Usage("", 1 - inCount, Map.of(outside, 1 - inCount), "")),
                List.of());
    }

    @Test
    void onlyWhatTakesMuchOfABusyThreadIsNamed() {
        assertThat(kinds()).containsExactly(Kind.MEASURING);
        spend(0.1, Part.IDLE);
        assertThat(kinds()).containsExactly(Kind.EVEN);
        spend(0.3, Part.IDLE);
        assertThat(kinds()).containsExactly(Kind.SLOW_NODE);
        spend(0.3, Part.KAFKA);
        assertThat(kinds()).containsExactly(Kind.SLOW_KAFKA);
    }

    @Test
    void aFewStacksSplitNoTime() {
        Samples samples = new Samples();
        for (; samples.rounds < 50; samples.rounds++) {
            samples.add(Mark.OUTSIDE);
        }
        samples.add(Mark.OUTSIDE, new Stack(Stack.NO_NODE, Part.KAFKA, ""));
        app.profile = new Profile(samples.usages(), List.of());

        assertThat(kinds()).containsExactly(Kind.MEASURING);
    }

    @Test
    void callsThatHoldUpAnIdleThreadAreNamedAndKafkaIsNot() {
        app.profile = new Profile(List.of(new Usage("", 1, Map.of(Part.IDLE, 0.7, Part.KAFKA, 0.3), "")), List.of());
        assertThat(kinds()).containsExactly(Kind.EVEN);

        app.holds = List.of(new NodeHold("0_0", "count", new Hold(Hold.Cause.CALLS_IN_FLIGHT, 4, 5_000, 4_900)));
        assertThat(kinds()).containsExactly(Kind.SLOW_CALLS);

        lagging = false;
        assertThat(kinds()).containsExactly(Kind.IDLE);
    }

    @Test
    void aKeyIsHotOnlyIfItOverloadsItsTask() {
        spend(0.1, Part.IDLE);
        app.task("0_1", Role.RUNNING, 0L, 0, 0);
        app.reportAfter(0);
        app.keys = List.of(new FrequentKey("clicks", 0, "ada", 0.9));
        app.count("0_0", Counter.Kind.READ, "source", "clicks", 1_000);
        app.count("0_1", Counter.Kind.READ, "source", "clicks", 900);
        assertThat(kinds()).containsExactly(Kind.EVEN);

        app.task("0_0", Role.RUNNING, 5_000L, 0, 0);
        assertThat(kinds()).containsExactly(Kind.HOT_KEY);

        lagging = false;
        assertThat(kinds()).containsExactly(Kind.IDLE, Kind.HOT_KEY);

        lagging = true;
        app.keys = List.of();
        assertThat(kinds()).containsExactly(Kind.SKEW);
    }

    @Test
    void historiesAddUpWhereTheyOverlap() {
        History.Points early =
                new History.Points(List.of(new History.Point(25_000, 1, 2, null), new History.Point(5_000, 1, 2, 3L)));
        History.Points late = new History.Points(List.of(new History.Point(2_000, 10, 20, 30L)));

        assertThat(History.summed(List.of(late, early)).points())
                .containsExactly(new History.Point(25_000, 1, 2, null), new History.Point(5_000, 11, 22, 33L));
    }
}
