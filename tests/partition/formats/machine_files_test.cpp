#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <kinplace/partition.hpp>

#include "../checks.hpp"
#include "scratch_folder.hpp"

namespace kinplace::test {
namespace {

/// Describes nodes with host, speed, memory, GPUs and tags, as in "a b@h*2.5 c=1024+2[ssd]".
std::string listing(const Machine& machine) {
  std::vector<std::string> nodes;
  for (NodeId id = 0; id < machine.node_count(); ++id) {
    const Node node = machine.node(id);
    std::string& text = nodes.emplace_back(node.name);
    text += node.host.empty() || node.host == node.name ? "" : "@" + node.host;
    text += node.speed == 1 ? "" : fmt::format("*{}", node.speed);
    text += node.memory ? fmt::format("={}", *node.memory) : "";
    text += node.gpus == 0 ? "" : fmt::format("+{}", node.gpus);
    text += node.tags.empty() ? "" : fmt::format("[{}]", fmt::join(node.tags, " "));
  }
  return fmt::format("{}", fmt::join(nodes, " "));
}

std::string listed(const std::string& list) {
  return listing(read_machine(list));
}

std::string list_refusal(const std::string& list) {
  return refusal_of([&] { return read_machine(list); });
}

class MachineFile : public testing::Test {
 public:
  std::string read(std::string_view text, std::string_view name = "m") {
    warnings.clear();
    const auto note = [this](const std::string& warning) { warnings += warning + '\n'; };
    return listing(read_machine(folder.write(name, text), {.on_warning = note}));
  }
  std::string refusal(std::string_view text) {
    return refusal_of([&] { return read(text); });
  }

  ScratchFolder folder;
  std::string warnings;
};

TEST_F(MachineFile, CsvGivesEveryField) {
  EXPECT_EQ(
      read("node,speed,memory,gpus,host,tags\na,2.5,1KiB,2,h,ssd fast\nb,1,,,h,\nc,4,7B,0,,\n"),
      "a@h*2.5=1024+2[ssd fast] b@h c*4=7");
  EXPECT_EQ(warnings, "");
}

TEST_F(MachineFile, CsvIsReadAsPeopleSaveIt) {
  const std::string expected = "a*1.5=1536 b*2=2048";
  EXPECT_EQ(read("\xEF\xBB\xBFRAM;Name;Speed\r\n1,5 KiB;a;1,5\r\n\r\n2KiB;\"b\";2\r\n"), expected);
  EXPECT_EQ(read("hostname\tmem\tspeed\na\t1536\t1.5\nb\t2K\t2\n"), expected);
  EXPECT_EQ(read("node,gpu,features\na,yes,\"x, y\"\nb,NA,\n"), "a+1[x y] b");
  EXPECT_EQ(read("Node\n007\nfirst rack\n"), "007 first rack");
}

TEST_F(MachineFile, CsvLeavesOutWhatTakesNoWork) {
  EXPECT_EQ(read("node,Status\na,idle\nb,DOWN\nc,mix*\nd,\n#e,up\nf,IDLE+DRAIN\n"), "a d");
  EXPECT_TRUE(mentions(warnings, {"m:3: leaving out 'b'", "m:6: leaving out '#e'"}));
  EXPECT_EQ(read("node,enabled\na,no\nb,yes\n"), "b");
}

TEST_F(MachineFile, CsvAssumesNothing) {
  for (const auto& [text, cause] :
       {std::pair{"node,sped\na,4\n", "m:2: the column 'sped'"},
        {"node,speed\na,4\nb,\n", "m:3: only some nodes have a speed"},
        {"node,capacity (GB)\na,64\n", "may be the memory or the speed"},
        {"node,cores\na,64\nb,4\n", "m:3: the nodes differ in 'cores'"},
        {"node,state\na,sleepy\n", "m:2: the state of 'a'"},
        {"node,speed\na,1\nb,1\nTotal,2\n", "m:4: 'Total' may be a node"},
        {"node,host\na,box\nb,Box\n", "one host or two"},
        {"a slot=4\n", "m:1: 'slot=4' may be meant"}}) {
    EXPECT_TRUE(mentions(refusal(text), {cause}));
  }
  EXPECT_EQ(read("node,memory\na,64\n"), "a=64");
  EXPECT_TRUE(mentions(warnings, {"m:2: 'a' has only 64 bytes"}));
}

TEST_F(MachineFile, CsvExpandsRanges) {
  EXPECT_EQ(read("node,speed\nn[1-3],2\n# off,1\n"), "n1*2 n2*2 n3*2");
  EXPECT_EQ(read("node,host\na[1-2],h\nb[1-2],i[3-4]\n"), "a1@h a2@h b1@i3 b2@i4");
  EXPECT_TRUE(mentions(refusal("node,host\na[1-3],h[1-2]\n"), {"m:2: ", "one for each node"}));
}

TEST_F(MachineFile, AHeaderOrAnAmountIsNoNode) {
  for (const char* text : {"Server\nn1\nn2\n", "Host Name\nn1\nn2\n", "HOSTNAMES\nn1\nn2\n",
                           "NODELIST\nn[1-2]\nn2\n", "n[1-1],n2\n"}) {
    EXPECT_EQ(read(text), "n1 n2") << text;
  }
  EXPECT_TRUE(mentions(refusal("Rechner\nn1\n"), {"'Rechner' may be a host or a header"}));
  EXPECT_TRUE(mentions(refusal("n[1-4],2\n"), {"m:1: ", "needs a header"}));
  EXPECT_TRUE(mentions(refusal("PARTITION NODES NODELIST\ndebug* 2 n[1-2]\n"), {"sinfo -o %N"}));
  EXPECT_TRUE(mentions(refusal("n1\n   state = free\n   np = 4\n"), {"pbsnodes is not read"}));
}

TEST_F(MachineFile, CsvFaultsHaveALine) {
  EXPECT_TRUE(mentions(refusal("node,speed\na,1\nb,0\n"), {"m:3: ", "speed of 'b'", "above 0"}));
  EXPECT_TRUE(mentions(refusal("node,speed\na,inf\n"), {"m:2: ", "'inf'"}));
  EXPECT_TRUE(mentions(refusal("node,memory\na,lots\n"), {"m:2: ", "'lots'", "8GiB"}));
  EXPECT_TRUE(mentions(refusal("node,memory\na,1.5\n"), {"m:2: ", "'1.5'", "whole bytes"}));
  EXPECT_TRUE(mentions(refusal("node,gpus\na,1.5\n"), {"m:2: ", "'1.5'"}));
  EXPECT_TRUE(mentions(refusal("node,speed\na,1\na,2\n"), {"m:3: ", "'a' is on line 2"}));
  EXPECT_TRUE(mentions(refusal("node,speed\n,1\n"), {"m:2: ", "no name"}));
  EXPECT_TRUE(mentions(refusal("a,4\nb,2\n"), {"'node'", "header"}));
  for (const char* empty : {"", "node,speed\n", "# none\n", "a slots=0\n"}) {
    EXPECT_TRUE(mentions(refusal(empty), {"no node"}));
  }
}

TEST_F(MachineFile, AHostfileHasANodeForEachSlot) {
  EXPECT_EQ(read("# two, then one\r\nme@a slots=2 max_slots=8 # big\r\n\r\nb\tslots = 1 port=22\r\n"
                 "c max-slots=2\nd slots=0\n10.0.0.7\nfe80::1\n"),
            "a/0@a a/1@a b c/0@c c/1@c 10.0.0.7 fe80::1");
  EXPECT_EQ(warnings, "");
  EXPECT_EQ(read("n[1-2,4] slots=1\n", "m.csv"), "n1 n2 n4");
}

TEST_F(MachineFile, RepeatedHostsAreFilledAsTheirLauncherWould) {
  EXPECT_EQ(read("node\nnode\nb\n"), "node/0@node node/1@node b");
  EXPECT_EQ(warnings, "");
  EXPECT_EQ(read("a\nb\na\n"), "a/0@a a/1@a b");
  EXPECT_TRUE(mentions(warnings, {"'a' is listed again"}));
  EXPECT_EQ(read("a:2\nb:1 ifhn=b-ib\na\n"), "a/0@a a/1@a b a/2@a");
}

TEST_F(MachineFile, HostfileFaultsHaveALine) {
  EXPECT_TRUE(mentions(refusal("a\nb slots=two\n"), {"m:2: ", "'slots=two'"}));
  EXPECT_TRUE(mentions(refusal("a slots=4 max_slots=2\n"), {"m:1: ", "more than its max_slots"}));
  EXPECT_TRUE(mentions(refusal("a:2 slots=2\n"), {"m:1: ", "second time"}));
  EXPECT_TRUE(mentions(refusal("a b\n"), {"m:1: ", "'b' follows the host"}));
  EXPECT_TRUE(mentions(refusal("<html>\n"), {"m:1: ", "no host name"}));
  EXPECT_TRUE(mentions(refusal("a\nb slots=999999999999999999\n"), {"m:2: ", "more than 1048576"}));
}

TEST_F(MachineFile, BothLayoutsOfScontrolGiveTheSameNodes) {
  const std::vector<std::vector<std::string_view>> records{
      {"NodeName=c1 Arch=x86_64", "CPUAlloc=3 CPUEfctv=6 CPUTot=8", "AvailableFeatures=avx,old",
       "ActiveFeatures=avx", "Gres=(null)", "NodeHostName=box", "OS=Linux 6.1 #1 SMP",
       "RealMemory=4 MemSpecLimit=1", "State=MIXED+DYNAMIC_NORM", "Comment=was State=DOWN"},
      {"NodeName=c2", "CPUTot=8", "RealMemory=4", "State=IDLE+DRAIN", "Reason=fan [root]"},
      {"NodeName=c3", "CPUTot=8", "RealMemory=4", "State=IDLE*"},
      {"NodeName=g1", "CPUTot=16", "ActiveFeatures=(null)", "RealMemory=1",
       "Gres=gpu:a100:2(S:0,1),shard:64,gpu:1,gpu:t4", "State=IDLE+CLOUD+POWERED_DOWN"}};
  for (const std::string_view gap : {" ", "\n   "}) {
    std::string text;
    for (const auto& record : records) {
      text += fmt::format("{}\n\n", fmt::join(record, gap));
    }
    EXPECT_EQ(read(text), "c1@box*6=3145728[avx] g1*16+4[a100 t4]");
    EXPECT_TRUE(mentions(warnings, {"'c2' (IDLE+DRAIN), 'c3' (IDLE*)"}));
  }
}

TEST_F(MachineFile, ScontrolFaultsHaveALine) {
  const std::string good = "NodeName=a CPUTot=2 RealMemory=9 State=IDLE\n";
  EXPECT_TRUE(mentions(refusal(good + "NodeName=b CPUTot=2"), {"m:2: ", "'b' has no RealMemory"}));
  EXPECT_TRUE(mentions(refusal(good + good), {"m:2: ", "second time"}));
  EXPECT_TRUE(mentions(refusal("NodeName=a CPUTot=x RealMemory=9"), {"m:1: ", "CPUTot 'x'"}));
  EXPECT_TRUE(mentions(refusal("NodeName=n[1-4] CPUs=8"), {"slurm.conf"}));
  EXPECT_TRUE(mentions(refusal("NodeName=a State=DOWN"), {"no node that can take work"}));
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_EQ(listed("n[08-11]"), "n08 n09 n10 n11");
  EXPECT_EQ(listed("n[9-10].ib"), "n9.ib n10.ib");
  EXPECT_EQ(listed("a[1-2]b[3,5],c"), "a1b3 a1b5 a2b3 a2b5 c");
  EXPECT_EQ(listed("a,b,a"), "a/0@a b a/1@a");
  EXPECT_EQ(listed("solo,"), "solo");
  EXPECT_EQ(listed("a:2,b:1"), "a/0@a a/1@a b");
  std::string longer_than_a_file_name;
  for (int host = 0; host < 1000; ++host) {
    longer_than_a_file_name += fmt::format("host{},", host);
  }
  EXPECT_EQ(read_machine(longer_than_a_file_name).node_count(), 1000);
}

TEST(HostList, AMistypedFileNameIsNoMachine) {
  for (const char* name :
       {"nodez", "nodes.csv", "nodes,csv", "nodes[1].csv", "run[2]/nodes", "4"}) {
    EXPECT_TRUE(mentions(list_refusal(name), {name, "no such file"}));
  }
}

TEST(HostList, RefusesBrokenAndHugeRanges) {
  EXPECT_TRUE(mentions(list_refusal("n[1-4"), {"no ]"}));
  EXPECT_TRUE(mentions(list_refusal("n[]"), {"no number"}));
  EXPECT_TRUE(mentions(list_refusal("n[4-1]"), {"'4-1'", "rising"}));
  EXPECT_TRUE(mentions(list_refusal("n[a-c]"), {"'a-c'"}));
  EXPECT_TRUE(mentions(list_refusal("n[1]],m"), {"']'"}));
  EXPECT_TRUE(mentions(list_refusal(","), {"no host"}));
  for (const char* huge : {"n[1-999999999999999999]", "a[1-9999]b[1-9999]c[1-9999]"}) {
    EXPECT_TRUE(mentions(list_refusal(huge), {"more than 1048576 hosts"}));
  }
}

}  // namespace
}  // namespace kinplace::test
