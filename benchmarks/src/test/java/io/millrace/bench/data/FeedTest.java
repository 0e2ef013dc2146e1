package io.millrace.bench.data;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FeedTest {
    @Test
    void theSeedAloneDecidesTheRecords() {
        List<Event> events =
                new Feed(1, 500, 0.5, 1, 10_000, Shape.USUAL).events().toList();

        assertThat(new Feed(1, 500, 0.5, 1, 10_000, Shape.USUAL).events().toList())
                .isEqualTo(events);
        assertThat(new Feed(2, 500, 0.5, 1, 10_000, Shape.USUAL).events().map(Event::value))
                .doesNotContainAnyElementsOf(events.stream().map(Event::value).toList());
    }

    @Test
    void recordsAreAHundredBytesAndAMillisecondApart() {
        List<Event> events =
                new Feed(1, 500, 0, 1, 10_000, Shape.USUAL).events().toList();

        assertThat(events.stream().map(Event::timestampMs))
                .containsExactlyElementsOf(
                        LongStream.range(9_500, 10_000).boxed().toList());
        assertThat(events).allSatisfy(event -> {
            assertThat(Wire.text(event.value())).hasSize(100);
            assertThat(event.key()).matches("user-\\d{5}");
            assertThat(Event.foreignKeyOf(event.value())).matches("user-\\d{5}");
            assertThat(event.right()).isFalse();
        });
    }

    @Test
    void keysAreSkewedAndSpreadOverTheWholeRange() {
        Map<String, Long> counts =
                new Feed(1, 100_000, 0, 1, 1_000_000, Shape.USUAL).events().collect(groupingBy(Event::key, counting()));

        long busiestTenth = counts.entrySet().stream()
                .filter(count -> count.getKey().startsWith("user-0"))
                .mapToLong(Map.Entry::getValue)
                .sum();
        assertThat(counts.get("user-00000")).isCloseTo(2_154, within(150L));
        assertThat(busiestTenth).isCloseTo(46_416, within(600L));
        assertThat(counts.keySet()).anyMatch(key -> key.startsWith("user-999"));
    }

    @Test
    void anotherShapeGivesEvenKeysOfTheSameLengthAndLargerValues() {
        List<Event> events = new Feed(1, 2_000, 0, 1, 10_000, new Shape(10_000_000, 1, 300))
                .events()
                .toList();

        assertThat(events)
                .allMatch(event -> event.key().length() == 10 && event.value().length() == 300);
        assertThat(events.stream()
                        .filter(event -> event.key().matches("use9\\d{6}"))
                        .count())
                .isCloseTo(200, within(50L));
    }

    @Test
    void theRightTopicGetsItsShare() {
        assertThat(new Feed(1, 10_000, 0.1, 1, 1_000_000, Shape.USUAL)
                        .events()
                        .filter(Event::right)
                        .count())
                .isCloseTo(1_000, within(100L));
    }

    @Test
    void visitingByKeyGivesTheSameRecordsInTimeOrder() {
        var feed = new Feed(1, 2_000, 0.5, 1, 10_000, Shape.USUAL);
        var byKey = new HashMap<String, List<Event>>();

        feed.forEachKey(byKey::put);

        assertThat(byKey).isEqualTo(feed.events().collect(groupingBy(Event::key)));
    }
}
