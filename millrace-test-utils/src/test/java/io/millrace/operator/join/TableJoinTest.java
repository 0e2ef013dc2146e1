package io.millrace.operator.join;

import static io.millrace.operator.join.JoinRun.PLUS;
import static io.millrace.operator.join.JoinRun.stream;
import static io.millrace.operator.join.JoinRun.table;
import static io.millrace.operator.join.JoinRun.versioned;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.streams.KeyValue;
import org.junit.jupiter.api.Test;

class TableJoinTest {
    private static final String UPDATES = "a:k=-@1 a:k=v@10 b:k=w@5 a:k=x@3 a:k=-@12 b:k=-@20";

    @Test
    void eachKindKeepsItsOwnUnmatchedRows() {
        assertThat(JoinRun.of(builder -> table(builder, "a")
                                .join(table(builder, "b"), PLUS)
                                .toStream())
                        .results(UPDATES))
                .containsExactly("k=v+w@10", "k=x+w@5", "k=null@12");
        assertThat(JoinRun.of(builder -> table(builder, "a")
                                .leftJoin(table(builder, "b"), PLUS)
                                .toStream())
                        .results(UPDATES))
                .containsExactly("k=v+null@10", "k=v+w@10", "k=x+w@5", "k=null@12");
        assertThat(JoinRun.of(builder -> table(builder, "a")
                                .outerJoin(table(builder, "b"), PLUS)
                                .toStream())
                        .results(UPDATES))
                .containsExactly("k=v+null@10", "k=v+w@10", "k=x+w@5", "k=null+w@12", "k=null@20");
    }

    @Test
    void updateThatAVersionedTableFiledInThePastChangesNothing() {
        assertThat(JoinRun.of(builder -> versioned(builder, "a")
                                .join(versioned(builder, "b"), PLUS)
                                .toStream())
                        .results(UPDATES))
                .containsExactly("k=v+w@10", "k=null@12");
    }

    @Test
    void resultWithoutAStoreCanBeLookedUpAndRegrouped() {
        assertThat(JoinRun.of(builder -> stream(builder, "c")
                                .join(table(builder, "a").leftJoin(table(builder, "b"), PLUS), PLUS))
                        .results("b:k=w@1 c:k=1@2 a:k=v@3 c:k=2@4 b:k=-@5 c:k=3@6"))
                .containsExactly("k=2+v+w@4", "k=3+v+null@6");
        assertThat(JoinRun.of(builder -> table(builder, "a")
                                .join(table(builder, "b"), PLUS)
                                .groupBy((key, value) -> KeyValue.pair(value, key))
                                .count()
                                .mapValues(count -> count.toString())
                                .toStream())
                        .results("a:k=v@1 b:k=w@2 b:k=x@3"))
                .containsExactly("v+w=1@2", "v+w=0@3", "v+x=1@3");
    }
}
