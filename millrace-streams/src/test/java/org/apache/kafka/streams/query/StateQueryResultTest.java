package org.apache.kafka.streams.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StateQueryResultTest {
    @Test
    void onlyResultIgnoresPartitionsWithoutTheKeyButNotFailures() {
        var result = new StateQueryResult<String>();
        result.addResult(0, QueryResult.forResult(null));
        assertThat(result.getOnlyPartitionResult()).isNull();

        result.addResult(1, QueryResult.forResult("secret"));
        assertThat(result.getOnlyPartitionResult().getResult()).isEqualTo("secret");

        result.addResult(2, QueryResult.forFailure(FailureReason.NOT_ACTIVE, "standby"));
        assertThatThrownBy(result::getOnlyPartitionResult)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("[1, 2]")
                .hasMessageNotContaining("secret");
    }
}
