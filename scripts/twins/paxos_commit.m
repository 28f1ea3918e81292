-- The paxos-commit model in Murphi, for the benchmark: the same variables and the same steps.
-- A ballot has one proposal, so a ballot's number stands for the value accepted in it.
const
  PARTICIPANTS: 2;
  ACCEPTORS: 3;
  LAST_BALLOT: 1;

type
  Participant: scalarset(PARTICIPANTS);
  Acceptor: scalarset(ACCEPTORS);
  Ballot: 0 .. LAST_BALLOT;
  LaterBallot: 1 .. LAST_BALLOT;
  BallotOrNone: -1 .. LAST_BALLOT;
  Value: enum { NoValue, Yes, No };

var
  instance: array [Participant] of record
    phase: enum { Working, Prepared, Committed, Aborted };
    phase_1a: array [LaterBallot] of boolean;
    phase_2a: array [Ballot] of Value;
    acceptor: array [Acceptor] of record
      promised: Ballot;
      accepted: BallotOrNone;
      phase_1b: array [LaterBallot] of -2 .. LAST_BALLOT - 1; -- -2 until it is sent
      phase_2b: array [Ballot] of boolean;
    end;
  end;
  commit_sent: boolean;
  abort_sent: boolean;

function decided(p: Participant; value: Value): boolean;
var votes: 0 .. ACCEPTORS;
begin
  for b: Ballot do
    if instance[p].phase_2a[b] = value then
      votes := 0;
      for a: Acceptor do
        if instance[p].acceptor[a].phase_2b[b] then votes := votes + 1; end;
      end;
      if 2 * votes > ACCEPTORS then return true; end;
    end;
  end;
  return false;
end;

-- Whether some majority has promised ballot b, and this is the highest ballot that it accepted.
function majority_reports(p: Participant; b: LaterBallot; highest: BallotOrNone): boolean;
var promises: 0 .. ACCEPTORS; reported: boolean;
begin
  promises := 0;
  reported := false;
  for a: Acceptor do
    alias promise: instance[p].acceptor[a].phase_1b[b] do
      if promise != -2 & promise <= highest then promises := promises + 1; end;
      if promise = highest then reported := true; end;
    end;
  end;
  return reported & 2 * promises > ACCEPTORS;
end;

startstate begin
  for p: Participant do
    instance[p].phase := Working;
    for b: LaterBallot do instance[p].phase_1a[b] := false; end;
    for b: Ballot do instance[p].phase_2a[b] := NoValue; end;
    for a: Acceptor do
      alias self: instance[p].acceptor[a] do
        self.promised := 0;
        self.accepted := -1;
        for b: LaterBallot do self.phase_1b[b] := -2; end;
        for b: Ballot do self.phase_2b[b] := false; end;
      end;
    end;
  end;
  commit_sent := false;
  abort_sent := false;
end;

rule "commit" forall p: Participant do decided(p, Yes) end ==> begin commit_sent := true; end;
rule "abort" exists p: Participant do decided(p, No) end ==> begin abort_sent := true; end;

ruleset p: Participant do
  rule "prepare" instance[p].phase = Working
  ==> begin instance[p].phase := Prepared; instance[p].phase_2a[0] := Yes; end;
  rule "refuse" instance[p].phase = Working
  ==> begin instance[p].phase := Aborted; instance[p].phase_2a[0] := No; end;
  rule "receive-commit" commit_sent ==> begin instance[p].phase := Committed; end;
  rule "receive-abort" abort_sent ==> begin instance[p].phase := Aborted; end;

  ruleset b: LaterBallot do
    rule "phase-1a" begin instance[p].phase_1a[b] := true; end;

    ruleset a: Acceptor do
      rule "phase-1b" instance[p].phase_1a[b] & instance[p].acceptor[a].promised < b ==> begin
        instance[p].acceptor[a].promised := b;
        instance[p].acceptor[a].phase_1b[b] := instance[p].acceptor[a].accepted;
      end;
    end;

    ruleset highest: -1 .. LAST_BALLOT - 1 do
      rule "phase-2a" instance[p].phase_2a[b] = NoValue & majority_reports(p, b, highest) ==> begin
        if highest = -1 then
          instance[p].phase_2a[b] := No;
        else
          instance[p].phase_2a[b] := instance[p].phase_2a[highest];
        end;
      end;
    end;
  end;

  ruleset b: Ballot; a: Acceptor do
    rule "phase-2b" instance[p].phase_2a[b] != NoValue & instance[p].acceptor[a].promised <= b
    ==> begin
      instance[p].acceptor[a].promised := b;
      instance[p].acceptor[a].accepted := b;
      instance[p].acceptor[a].phase_2b[b] := true;
    end;
  end;
end;

invariant "atomicity"
  !(exists p: Participant do instance[p].phase = Committed end &
    exists p: Participant do instance[p].phase = Aborted end);
