package io.millrace.conformance.cases;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** Joins that have surprised users of Kafka Streams. */
class JoinCasesTest extends CaseTest {
    private final KStream<String, String> left = builder.stream("left");

    @Test
    void leftJoinGivesNoNullRowForARecordThatIsMatchedLater() {
        left.leftJoin(right(), JoinCasesTest::pair, JoinWindows.ofTimeDifferenceWithNoGrace(ofSeconds(3)))
                .to("out");
        start();

        send("left", "1", "order1", 17_000);
        send("left", "2", "order2", 17_000);
        send("right", "1", "pen", 19_000);
        send("right", "1", "ink", 19_000);
        send("right", "1", "pad", 19_000);
        send("right", "2", "cup", 19_000);
        send("right", "other", "closes every window", 60_000);

        assertThat(output()).containsExactly("1=order1+pen", "1=order1+ink", "1=order1+pad", "2=order2+cup");
    }

    @Test
    void leftJoinThatOnlyLooksBackGivesOneNullRowForTheUnmatchedRecord() {
        JoinWindows backwards =
                JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(100)).after(ofMillis(0));
        left.leftJoin(right(), JoinCasesTest::pair, backwards).to("out");
        start();

        send("left", "1", "a", 100);
        send("right", "1", "x", 100);
        send("left", "2", "b", 200);
        assertThat(output()).containsExactly("1=a+x");

        send("right", "3", "y", 201);
        assertThat(output()).containsExactly("2=b+null");

        send("right", "3", "z", 1_000);
        assertThat(output()).isEmpty();
    }

    @Test
    void leftJoinWithATableKeepsARecordWithoutAKey() {
        left.leftJoin(versionedTable(), JoinCasesTest::pair).to("out");
        start();

        send("right", "k", "v", 0);
        send("left", "k", "x", 1);
        send("left", null, "y", 2);

        assertThat(output()).containsExactly("k=x+v", "null=y+null");
    }

    @Test
    void leftJoinWithATableAndAGracePeriodKeepsARecordWithoutAKey() {
        left.leftJoin(versionedTable(), JoinCasesTest::pair, graceOf(10)).to("out");
        start();

        send("right", "k", "v", 0);
        send("left", "k", "x", 1);
        send("left", null, "y", 2);
        send("left", "other", "ends the grace period", 100);

        assertThat(output()).containsExactlyInAnyOrder("k=x+v", "null=y+null");
    }

    @Test
    void foreignKeyJoinFollowsARowThroughAbsentAndNullKeys() {
        KTable<String, String> names = builder.table("right");
        left.toTable()
                .join(
                        names,
                        target -> target.equals("nothing") ? null : target,
                        (target, name) -> name,
                        Materialized.as("joined"));
        start();
        send("right", "1", "one", 0);

        send("left", "p", "1", 1);
        assertThat(stored("joined", "p")).isEqualTo("one");
        send("left", "p", "2", 2);
        assertThat(stored("joined", "p")).isNull();
        send("left", "p", "nothing", 3);
        assertThat(stored("joined", "p")).isNull();
        send("left", "p", "1", 4);
        assertThat(stored("joined", "p")).isEqualTo("one");
        send("left", "p", "nothing", 5);
        assertThat(stored("joined", "p")).isNull();
    }

    @Test
    void recordWaitingOutItsGracePeriodSurvivesARestart() {
        left.join(versionedTable(), JoinCasesTest::pair, graceOf(10)).to("out");
        start(RESTARTING);

        send("right", "k", "v", 0);
        send("left", "k", "x", 5);
        send("left", "k", "y", 6);
        assertThat(output()).isEmpty();

        send("left", "other", "ends the grace period", 100);
        assertThat(output()).containsExactly("k=x+v", "k=y+v");
    }

    @Test
    void recordsWithOneKeyAndTimestampAreBothJoinedAcrossARestart() {
        left.join(right(), JoinCasesTest::pair, JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(50)))
                .to("out");
        start(RESTARTING);

        send("left", "k", "first", 100);
        send("left", "k", "second", 100);
        send("right", "k", "x", 100);

        assertThat(output()).containsExactly("k=first+x", "k=second+x");
    }

    private KStream<String, String> right() {
        return builder.stream("right");
    }

    private KTable<String, String> versionedTable() {
        return builder.table(
                "right", Materialized.as(Stores.persistentVersionedKeyValueStore("versions", ofSeconds(10))));
    }

    private static Joined<String, String, String> graceOf(long graceMs) {
        return Joined.<String, String, String>as("join").withGracePeriod(ofMillis(graceMs));
    }

    private static String pair(String left, String right) {
        return left + "+" + right;
    }
}
