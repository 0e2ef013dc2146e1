package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the optimizer puts a repartition that has a user's processor above it. */
class OptimizedProcessorsTest {
    @AutoClose
    private final App app = new App();

    /** Its class does not say what it takes. */
    private static class Mapping<V, R> extends ContextualFixedKeyProcessor<String, V, R> {
        private final Function<V, R> mapper;

        Mapping(Function<V, R> mapper) {
            this.mapper = mapper;
        }

        @Override
        public void process(FixedKeyRecord<String, V> record) {
            context().forward(record.withValue(mapper.apply(record.value())));
        }
    }

    private static final class Length extends Mapping<String, Integer> {
        Length() {
            super(String::length);
        }
    }

    @BeforeEach
    void optimize() {
        app.settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
    }

    private KStream<String, String> rekeyed() {
        return app.stream("in").map((key, value) -> KeyValue.pair("all", value));
    }

    private void sum(KStream<String, Integer> numbers) {
        app.watch(numbers.groupByKey(Grouped.with("hop", Serdes.String(), Serdes.Integer()))
                .reduce(Integer::sum));
    }

    private List<String> repartitioned() {
        return app.driver()
                .createOutputTopic("app-hop-repartition", new StringDeserializer(), new StringDeserializer())
                .readValuesToList();
    }

    @Test
    void itStaysBelowAProcessorWhoseInputItCannotWrite() {
        sum(rekeyed().filter((key, value) -> true).processValues(Length::new));

        app.send("a", "one").send("b", "three");

        assertThat(app.seen).containsExactly("all=3", "all=8");
        assertThat(repartitioned()).containsExactly("\0\0\0\3", "\0\0\0\5");
    }

    @Test
    void theStreamsSerdeTellsWhatAGenericProcessorTakes() {
        sum(app.builder.stream("in", Consumed.with(Serdes.String(), Serdes.String()))
                .selectKey((key, value) -> "all")
                .processValues(() -> new Mapping<String, Integer>(String::length)));

        app.send("a", "one").send("b", "three");

        assertThat(app.seen).containsExactly("all=3", "all=8");
    }

    @Test
    void theRepartitionsSerdeMayBeTheDefault() {
        app.settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.IntegerSerde.class.getName());
        app.watch(app.builder.stream("in", Consumed.with(Serdes.String(), Serdes.String()))
                .selectKey((key, value) -> "all")
                .processValues(Length::new)
                .groupByKey()
                .reduce(Integer::sum));

        app.send("a", "one").send("b", "three");

        assertThat(app.seen).containsExactly("all=3", "all=8");
    }

    @Test
    void itStaysBelowAProcessorThatChangesTheTypeOfKeys() {
        app.watch(rekeyed()
                .process(() -> new ContextualProcessor<String, String, Integer, String>() {
                    @Override
                    public void process(Record<String, String> record) {
                        context().forward(record.withKey(record.value().length()));
                    }
                })
                .groupByKey(Grouped.with(Serdes.Integer(), Serdes.String()))
                .count());

        app.send("a", "one").send("b", "two");

        assertThat(app.seen).containsExactly("3=1", "3=2");
    }

    @Test
    void itMovesAboveProcessorsThatChangeTheTypeAndBack() {
        app.watch(rekeyed()
                .processValues(Length::new)
                .processValues(() -> new Mapping<Integer, String>(length -> "#" + length) {})
                .groupByKey(Grouped.with("hop", Serdes.String(), Serdes.String()))
                .reduce(String::concat));

        app.send("a", "one");

        assertThat(app.seen).containsExactly("all=#3");
        assertThat(repartitioned()).containsExactly("one");
    }

    @Test
    void itMovesIfItsSerdeFitsWhatTheProcessorTakes() {
        app.watch(rekeyed()
                .processValues(Length::new)
                .groupByKey(Grouped.as("hop"))
                .count());

        app.send("a", "one");

        assertThat(app.seen).containsExactly("all=1");
        assertThat(repartitioned()).containsExactly("one");
    }

    @Test
    void itMovesIfItTakesTheSerdeOfASiblingThatFits() {
        KStream<String, String> rekeyed = rekeyed();
        rekeyed.groupByKey(Grouped.with("hop", Serdes.String(), Serdes.String()))
                .count();
        app.watch(rekeyed.processValues(Length::new)
                .groupByKey(Grouped.with(Serdes.String(), Serdes.Integer()))
                .reduce(Integer::sum));

        app.send("a", "one");

        assertThat(app.seen).containsExactly("all=3");
        assertThat(repartitioned()).containsExactly("one");
        assertThat(app.driver().producedTopicNames())
                .filteredOn(topic -> topic.endsWith("-repartition"))
                .hasSize(1);
    }
}
