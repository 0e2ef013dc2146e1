package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Stores and internal topics keep the names that Kafka Streams gives them, or an application would lose its state. */
class NamesTest {
    @AutoClose
    private final App app = new App();

    @Test
    void internalTopicsAreNumberedInTheOrderOfCalls() {
        app.stream("in")
                .filter((key, value) -> true, Named.as("still-numbered"))
                .groupBy((key, value) -> value)
                .count();

        app.send("k", "v");

        assertThat(app.driver().producedTopicNames())
                .containsExactlyInAnyOrder(
                        "app-KSTREAM-AGGREGATE-STATE-STORE-0000000003-repartition",
                        "app-KSTREAM-AGGREGATE-STATE-STORE-0000000003-changelog");
    }

    @Test
    void aNamelessTableGetsAStoreOnlyIfSomethingNeedsIt() {
        app.table("passing").toStream();
        app.table("regrouped")
                .filter((key, value) -> true)
                .groupBy(KeyValue::pair)
                .count(Materialized.as("counts"));

        assertThat(app.builder.build().describe().toString())
                .contains("KTABLE-SOURCE-0000000002 (stores: [])")
                .contains("KTABLE-SOURCE-0000000006 (stores: [regrouped-STATE-STORE-0000000004])");
    }

    @Test
    void optimizationSharesARepartitionTopicAndSparesAChangelog() {
        app.settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
        KStream<String, String> byValue = app.builder
                .<String, String>table("in", Materialized.as("rows"))
                .toStream()
                .selectKey((key, value) -> value);
        app.watch(byValue.groupByKey().count(Materialized.as("first")));
        app.watch(byValue.filter((key, value) -> true).groupByKey().reduce(String::concat, Materialized.as("second")));

        app.send("k", "v");

        assertThat(app.seen).containsExactly("v=1", "v=v");
        assertThat(app.driver().producedTopicNames())
                .containsExactlyInAnyOrder("app-first-repartition", "app-first-changelog", "app-second-changelog");
    }

    @Test
    void optimizationLeavesNoSideOfAMergeUnpartitioned() {
        app.settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
        KStream<String, String> left = app.stream("in").selectKey((key, value) -> value);
        left.groupByKey().count(Materialized.as("left"));
        left.merge(app.stream("other").selectKey((key, value) -> value))
                .groupByKey()
                .count(Materialized.as("both"));

        app.send("other", "k", "v", 0);

        assertThat(app.driver().producedTopicNames())
                .containsExactlyInAnyOrder("app-both-repartition", "app-both-changelog");
    }

    @Test
    void explicitNamingListsWhatLacksAName() {
        app.settings.put(StreamsConfig.ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG, true);
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(app.settings)));
        builder.stream("in").repartition().groupByKey().count(Materialized.as("counts"));

        assertThatThrownBy(builder::build)
                .isInstanceOf(TopologyException.class)
                .hasMessageContaining("KSTREAM-REPARTITION-0000000001-repartition")
                .hasMessageNotContaining("counts");
    }

    @Test
    void aFurtherBuildAddsOnlyWhatIsNew() {
        app.watch(app.stream("in"));
        Topology first = app.builder.build();
        app.watch(app.stream("in").mapValues(value -> value + "2"));

        app.send("k", "v");

        assertThat(app.builder.build()).isSameAs(first);
        assertThat(app.seen).containsExactly("k=v", "k=v2");
    }
}
